assay_library(explore
  SOURCES cycles.cpp expander.cpp finiteness.cpp guide.cpp inclusion.cpp lasso.cpp machine.cpp obligations.cpp
    packing.cpp search.cpp stepper.cpp store.cpp tape.cpp
  USES assay::jit assay::logic assay::parallel)
