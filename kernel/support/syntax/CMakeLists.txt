assay_library(syntax
  USES assay::support
  HIDES CapnProto::kj nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
