assay_library(ir
  SOURCES evaluate.cpp expression.cpp model.cpp operators.cpp prune.cpp range.cpp solve.cpp state_change.cpp statement.cpp
  USES assay::base)
