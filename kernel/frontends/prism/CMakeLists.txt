assay_library(prism
  USES assay::frontends)
