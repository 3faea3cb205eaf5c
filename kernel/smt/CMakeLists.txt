assay_library(smt
  USES assay::logic
  HIDES PkgConfig::GMP PkgConfig::Z3)
