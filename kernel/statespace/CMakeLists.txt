assay_library(statespace
  USES assay::jit assay::logic assay::parallel)
