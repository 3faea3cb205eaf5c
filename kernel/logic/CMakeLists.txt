assay_library(logic
  SOURCES automaton.cpp automaton_code.cpp automaton_part.cpp clause.cpp delay_lines.cpp diagrams.cpp formula.cpp
    formula_monitor.cpp hoisting.cpp measure_monitor.cpp monitor.cpp path_monitor.cpp previews.cpp
    problem.cpp query.cpp recurrence.cpp reward_monitor.cpp tableau.cpp terms.cpp trace.cpp
  USES assay::ir)
