assay_library(front SOURCES document.cpp grid.cpp settings.cpp starts.cpp triggers.cpp USES assay::logic assay::syntax)
