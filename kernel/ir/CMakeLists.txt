assay_library(ir
  SOURCES box.cpp definedness.cpp effects.cpp evaluate.cpp expression.cpp model.cpp operators.cpp prune.cpp range.cpp
    scripting.cpp solve.cpp state_change.cpp statement.cpp work.cpp
  USES assay::base)
