assay_library(statespace
  USES assay::ir)
