assay_library(worker
  USES assay::job_registry assay::storage Threads::Threads)
