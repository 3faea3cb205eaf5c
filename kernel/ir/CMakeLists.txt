assay_library(ir
  SOURCES box.cpp confinement.cpp definedness.cpp effects.cpp evaluate.cpp expression.cpp hoist.cpp model.cpp
    operators.cpp prune.cpp range.cpp range_test.cpp real_bounds.cpp rewriting.cpp scripting.cpp slice.cpp solve.cpp
    statement.cpp streamline.cpp uniform.cpp work.cpp
  USES assay::base)
