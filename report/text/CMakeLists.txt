assay_library(text_report
  USES assay::coordinator assay::trace)
