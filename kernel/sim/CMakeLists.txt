assay_library(sim
  SOURCES checkpoints.cpp executor.cpp interpreter.cpp stream.cpp transitions.cpp trap_finder.cpp
  USES assay::ir)
target_include_directories(assay_sim SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
