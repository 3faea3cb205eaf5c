assay_library(distributed_search
  USES assay::parallel assay::support)
