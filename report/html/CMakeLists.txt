assay_library(html_report
  USES assay::syntax assay::text_report)
