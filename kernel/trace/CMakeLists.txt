assay_library(trace
  SOURCES cell_value.cpp chart.cpp choices.cpp columns.cpp comparison.cpp curves.cpp headings.cpp scale.cpp
    selection.cpp strip.cpp svg.cpp vcd.cpp vcd_reader.cpp vcd_variable.cpp
  USES assay::logic assay::sim assay::syntax)
