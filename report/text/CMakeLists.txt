assay_library(text_report
  USES assay::campaign assay::trace)
