assay_library(methods
  USES assay::distributed_search assay::simulator_choice assay::logic assay::stats
  HIDES assay::numeric)
