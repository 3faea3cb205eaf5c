assay_library(verify_report
  USES assay::presenter assay::review assay::verify_jobs)
