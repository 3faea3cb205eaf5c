assay_library(reachability
  USES assay::frontends assay::simulation assay::smt)
