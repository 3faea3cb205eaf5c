assay_library(migration HIDES assay::job_registry)
