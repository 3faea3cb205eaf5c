assay_library(simulation
  USES assay::ir assay::statespace)
set_source_files_properties(random_stream.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_UNITY_BUILD_INCLUSION ON)
