assay_library(cluster
  USES assay::worker
  HIDES MPI::MPI_C)
