assay_library(numeric
  USES assay::exploration
  HIDES assay::ltl_search assay::syntax PkgConfig::GMP)
