assay_library(worker
  USES assay::job_registry Threads::Threads)
