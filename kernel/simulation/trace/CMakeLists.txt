assay_library(trace
  USES assay::logic assay::simulation assay::syntax)
