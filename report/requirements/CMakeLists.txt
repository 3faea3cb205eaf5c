assay_library(requirements_report
  USES assay::presenter assay::review assay::testgen)
