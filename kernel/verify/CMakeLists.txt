assay_library(verify
  SOURCES docket.cpp outcome.cpp run.cpp sampler.cpp side_conditions.cpp starts.cpp verifier.cpp
  USES assay::logic assay::parallel assay::sim assay::stats
  HIDES assay::explore assay::smt)
