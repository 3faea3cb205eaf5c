assay_library(ltl_search
  USES assay::parallel assay::successors)
