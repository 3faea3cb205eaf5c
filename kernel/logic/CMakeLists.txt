assay_library(logic SOURCES measure_monitor.cpp monitor.cpp path_monitor.cpp reward_monitor.cpp USES assay::ir)
