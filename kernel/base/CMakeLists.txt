assay_library(base
  SOURCES diagnostic.cpp source.cpp spelling.cpp version.cpp
  USES fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}")
