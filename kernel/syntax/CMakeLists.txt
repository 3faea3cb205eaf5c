assay_library(syntax
  SOURCES csv.cpp expression_parser.cpp lexer.cpp numerals.cpp sheet.cpp token_cursor.cpp toml_file.cpp utf8.cpp
    vcd_signal.cpp
  USES assay::base
  HIDES CapnProto::kj tomlplusplus::tomlplusplus)
