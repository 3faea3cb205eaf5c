assay_library(testgen
  SOURCES conditions.cpp coverage.cpp goals.cpp harness.cpp leads.cpp mcdc.cpp protocol.cpp replay.cpp rig.cpp sequences.cpp
    plain_runs.cpp unit_solver.cpp
  ALONE conditions.cpp mcdc.cpp
  USES assay::reach
  HIDES assay::methods)
