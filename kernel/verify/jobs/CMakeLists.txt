assay_library(verify_jobs USES assay::argument assay::proto assay::trace HIDES assay_capnp)
