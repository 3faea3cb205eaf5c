assay_library(req
  USES assay::frontends)
