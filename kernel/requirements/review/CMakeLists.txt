assay_library(review
  USES assay::reachability)
