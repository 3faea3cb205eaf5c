assay_library(ir
  USES assay::support)
