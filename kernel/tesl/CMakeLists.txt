assay_library(tesl
  SOURCES concretization.cpp control.cpp ctl.cpp cubes.cpp domains.cpp frontier.cpp functions.cpp history.cpp
    level.cpp linear.cpp model.cpp
    monitor.cpp observations.cpp parser.cpp rational.cpp render.cpp run.cpp scales.cpp script.cpp session.cpp solver.cpp
    stepper.cpp stop.cpp tag_solver.cpp term_parser.cpp timing.cpp tokens.cpp wire.cpp zone.cpp
  ALONE ctl.cpp domains.cpp linear.cpp
  USES assay::base
  HIDES assay::smt assay::syntax PkgConfig::GMP)
