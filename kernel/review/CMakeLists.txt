assay_library(review
  SOURCES behaviour.cpp chart.cpp circles.cpp commands.cpp data_flow.cpp dependencies.cpp diagrams.cpp dot.cpp 
    lint.cpp mode_graph.cpp ranges.cpp remarks.cpp strong_components.cpp
  USES assay::reach)
