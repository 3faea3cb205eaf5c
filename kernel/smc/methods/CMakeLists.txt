assay_library(methods
  USES assay::simulator_choice assay::logic assay::stats)
