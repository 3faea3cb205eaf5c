assay_library(stats
  SOURCES distribution.cpp estimate.cpp histogram.cpp mean_bounds.cpp moments.cpp plan.cpp proportion_bounds.cpp
    stopping.cpp
  USES assay::base
  HIDES Boost::headers)
