assay_library(front SOURCES document.cpp settings.cpp USES assay::logic assay::syntax)
