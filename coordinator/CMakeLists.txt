assay_library(coordinator
  USES assay::job_registry assay::storage
  HIDES assay_capnp)
