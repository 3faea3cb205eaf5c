assay_library(storage
  SOURCES file.cpp hdf5_image.cpp journal.cpp store.cpp
  USES assay::base
  HIDES hdf5::hdf5)
