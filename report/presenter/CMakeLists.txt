assay_library(presenter
  USES assay::html_report assay::output_files)
