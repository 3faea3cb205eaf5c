assay_library(parallel HIDES TBB::tbb)
