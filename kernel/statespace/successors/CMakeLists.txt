assay_library(successors
  USES assay::jit assay::logic assay::statespace)
