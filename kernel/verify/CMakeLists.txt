assay_library(verify
  SOURCES conjecture.cpp docket.cpp falsifier.cpp outcome.cpp run.cpp sampler.cpp side_conditions.cpp starts.cpp
    steady_run.cpp verifier.cpp witness_finder.cpp
  USES assay::logic assay::parallel assay::sim assay::stats
  HIDES assay::explore assay::reach assay::smt)
