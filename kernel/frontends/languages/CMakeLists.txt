assay_library(languages USES assay::jani assay::prism assay::req assay::word)
