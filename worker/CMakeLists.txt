assay_library(worker
  SOURCES worker.cpp workshop.cpp
  USES assay::jobs Threads::Threads)
