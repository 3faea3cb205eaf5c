assay_library(methods
  SOURCES assumed_distributions.cpp biasing.cpp distances.cpp engine_choice.cpp importance.cpp long_run.cpp pilot.cpp rare.cpp rewriting.cpp rig.cpp
    scheduler.cpp search.cpp setup.cpp splitting.cpp
  USES assay::jit assay::logic assay::stats)
