assay_library(html_report
  USES assay::text_report)
