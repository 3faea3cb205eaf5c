assay_library(testgen
  USES assay::languages assay::parallel assay::proto assay::reachability
  HIDES assay::methods assay_capnp nlohmann_json::nlohmann_json)
