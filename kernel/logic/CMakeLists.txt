assay_library(logic
  SOURCES automaton.cpp automaton_code.cpp automaton_part.cpp delay_lines.cpp diagrams.cpp formula.cpp
    formula_monitor.cpp hoisting.cpp measure_monitor.cpp monitor.cpp path_monitor.cpp previews.cpp
    recurrence.cpp reward_monitor.cpp terms.cpp trace.cpp
  USES assay::ir)
