assay_library(storage
  USES assay::support
  HIDES hdf5::hdf5)
