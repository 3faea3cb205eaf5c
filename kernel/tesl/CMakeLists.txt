assay_library(tesl
  USES assay::distributed_search assay::proto
  HIDES assay::smt assay::syntax PkgConfig::GMP PkgConfig::ZSTD)
