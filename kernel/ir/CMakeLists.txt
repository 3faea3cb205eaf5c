assay_library(ir
  SOURCES box.cpp confinement.cpp definedness.cpp effects.cpp evaluate.cpp expression.cpp model.cpp operators.cpp
    prune.cpp range.cpp range_test.cpp scripting.cpp solve.cpp statement.cpp work.cpp
  USES assay::base)
