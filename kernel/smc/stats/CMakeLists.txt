assay_library(stats
  USES assay::support
  HIDES Boost::headers)
