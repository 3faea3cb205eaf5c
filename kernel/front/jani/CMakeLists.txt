assay_library(jani
  SOURCES document.cpp expressions.cpp json_tree.cpp moves.cpp network.cpp query_lowering.cpp
  USES assay::front
  HIDES assay::prism nlohmann_json::nlohmann_json)
