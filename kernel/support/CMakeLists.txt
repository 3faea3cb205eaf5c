assay_library(support
  USES fmt::fmt Threads::Threads
  HIDES PkgConfig::XXHASH)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}")
