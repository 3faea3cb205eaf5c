assay_library(prism
  SOURCES composition.cpp declaration_parser.cpp grammar.cpp model_lowering.cpp model_parser.cpp
    document.cpp mentions.cpp open_constants.cpp property_parser.cpp query_lowering.cpp scope.cpp typing.cpp
  USES assay::front)
