assay_library(parallel SOURCES memory.cpp thread_team.cpp HIDES TBB::tbb)
