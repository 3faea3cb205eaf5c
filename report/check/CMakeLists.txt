assay_library(check_report
  USES assay::presenter assay::smc)
