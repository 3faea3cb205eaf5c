assay_library(syntax SOURCES expression_parser.cpp lexer.cpp token_cursor.cpp USES assay::base)
