assay_library(jani
  USES assay::frontends
  HIDES assay::prism nlohmann_json::nlohmann_json)
