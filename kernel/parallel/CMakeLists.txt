assay_library(parallel SOURCES thread_team.cpp HIDES TBB::tbb)
