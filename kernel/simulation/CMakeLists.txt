assay_library(simulation
  USES assay::ir assay::statespace)
