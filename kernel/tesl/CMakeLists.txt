assay_library(tesl
  USES assay::parallel assay::proto
  HIDES assay::smt assay::syntax PkgConfig::GMP)
