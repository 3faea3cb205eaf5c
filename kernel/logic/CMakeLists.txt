assay_library(logic
  USES assay::ir)
