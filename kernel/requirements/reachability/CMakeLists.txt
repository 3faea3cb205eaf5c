assay_library(reachability
  USES assay::distributed_search assay::frontends assay::simulation assay::smt)
