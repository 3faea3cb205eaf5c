assay_library(languages SOURCES languages.cpp USES assay::prism assay::requirements assay::word)
