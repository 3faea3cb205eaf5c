assay_library(syntax
  USES assay::support
  HIDES CapnProto::kj tomlplusplus::tomlplusplus)
