assay_library(simulator_choice USES assay::jit assay::parallel)
