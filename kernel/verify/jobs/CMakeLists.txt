assay_library(verify_jobs USES assay::argument assay::proto HIDES assay_capnp)
