assay_library(ltl_search
  USES assay::distributed_search assay::successors)
