assay_library(trace
  SOURCES cell_value.cpp chart.cpp choices.cpp columns.cpp comparison.cpp csv.cpp curves.cpp headings.cpp numerals.cpp
    selection.cpp sheet.cpp strip.cpp svg.cpp vcd.cpp vcd_reader.cpp
  USES assay::logic assay::sim
  HIDES ${CSV_LIBRARY} CapnProto::kj)
