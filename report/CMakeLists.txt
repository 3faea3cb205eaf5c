assay_library(report
  USES assay::check_report assay::requirements_report assay::tesl_report assay::verify_report)
