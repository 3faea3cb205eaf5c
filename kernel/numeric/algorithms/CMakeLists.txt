assay_library(numeric_algorithms
  USES assay::parallel assay::statespace)
