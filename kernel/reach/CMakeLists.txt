assay_library(reach
  SOURCES bench.cpp boundary_draw.cpp census.cpp distance.cpp held_ranges.cpp inquest.cpp premises.cpp search.cpp
  USES assay::front assay::sim assay::smt)
