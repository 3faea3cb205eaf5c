assay_library(smt
  SOURCES anywhere.cpp binary_format.cpp bit_blasting.cpp bounded.cpp conflict.cpp induction.cpp invariant_ranges.cpp
    linear_bounds.cpp
    obligation_terms.cpp prober.cpp reals.cpp rounding_lemmas.cpp script.cpp session.cpp solver.cpp special_values.cpp
    symbolic_executor.cpp terms.cpp unrolling.cpp valuation.cpp
  USES assay::logic
  HIDES PkgConfig::GMP PkgConfig::Z3)
