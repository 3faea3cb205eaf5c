assay_library(exploration
  USES assay::logic assay::numeric_algorithms
  HIDES assay::simulation)
