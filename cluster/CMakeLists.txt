assay_library(cluster
  SOURCES batch_script.cpp crew.cpp launcher.cpp mpi_world.cpp signals.cpp
  ALONE mpi_world.cpp
  USES assay::worker
  HIDES MPI::MPI_C)
