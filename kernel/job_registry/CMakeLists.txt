assay_library(job_registry USES assay::smc assay::tesl assay::testgen assay::verify_jobs)
