assay_library(verify
  USES assay::logic assay::parallel assay::simulation assay::stats
  HIDES assay::ltl_search assay::simulator_choice assay::smt)
