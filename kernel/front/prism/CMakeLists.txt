assay_library(prism
  SOURCES composition.cpp declaration_parser.cpp grammar.cpp model_lowering.cpp model_parser.cpp
    document.cpp inquiry.cpp mentions.cpp open_constants.cpp property_parser.cpp query_lowering.cpp scope.cpp typing.cpp
  ALONE composition.cpp model_parser.cpp
  USES assay::front)
