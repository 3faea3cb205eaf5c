assay_library(coordinator
  SOURCES campaign.cpp campaign_snapshot.cpp conductor.cpp coordinator.cpp forecast.cpp ledger.cpp scheduler.cpp
  USES assay::jobs assay::storage
  HIDES assay_capnp)
