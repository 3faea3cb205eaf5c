assay_library(verify
  USES assay::logic assay::parallel assay::simulation assay::stats
  HIDES assay::statespace assay::reachability assay::smt)
