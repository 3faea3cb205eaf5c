assay_library(frontends USES assay::logic assay::syntax)
