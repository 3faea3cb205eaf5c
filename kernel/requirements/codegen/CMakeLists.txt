assay_library(codegen USES assay::review)
