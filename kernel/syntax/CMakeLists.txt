assay_library(syntax
  SOURCES expression_parser.cpp lexer.cpp token_cursor.cpp toml_file.cpp
  USES assay::base
  HIDES PkgConfig::TOML)
