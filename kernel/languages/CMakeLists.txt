assay_library(languages SOURCES languages.cpp USES assay::jani assay::prism assay::requirements assay::word)
