assay_library(output_files
  USES assay::storage assay::trace)
