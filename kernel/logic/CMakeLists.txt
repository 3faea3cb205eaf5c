assay_library(logic SOURCES path_monitor.cpp reward_monitor.cpp USES assay::ir)
