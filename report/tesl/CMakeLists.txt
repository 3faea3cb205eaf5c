assay_library(tesl_report
  USES assay::presenter assay::tesl)
