assay_library(smt
  SOURCES anywhere.cpp bounded.cpp induction.cpp obligation_terms.cpp prober.cpp script.cpp solver.cpp
    symbolic_executor.cpp terms.cpp unrolling.cpp
  USES assay::logic
  HIDES PkgConfig::Z3)
