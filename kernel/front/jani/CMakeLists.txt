assay_library(jani
  SOURCES dead_parts.cpp document.cpp expressions.cpp inquiry.cpp json_tree.cpp moves.cpp network.cpp
    query_lowering.cpp sampling.cpp transient_values.cpp schema.cpp
  USES assay::front
  HIDES assay::prism nlohmann_json::nlohmann_json)
