assay_library(coordinator
  USES assay::job_registry assay::migration assay::storage
  HIDES assay_capnp)
