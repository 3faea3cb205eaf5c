assay_library(stats
  SOURCES estimate.cpp histogram.cpp mean_bounds.cpp moments.cpp plan.cpp proportion_bounds.cpp
  USES assay::base
  HIDES Boost::headers)
