assay_library(logic
  SOURCES automaton.cpp automaton_code.cpp automaton_part.cpp clause.cpp delay_lines.cpp diagrams.cpp earnings.cpp
    formula.cpp
    formula_monitor.cpp hoisting.cpp horizon.cpp measure_monitor.cpp monitor.cpp path_monitor.cpp previews.cpp
    problem.cpp query.cpp recurrence.cpp reward_bound_monitor.cpp reward_monitor.cpp slicing.cpp tableau.cpp
    terms.cpp trace.cpp
  ALONE automaton.cpp delay_lines.cpp hoisting.cpp measure_monitor.cpp recurrence.cpp terms.cpp
  USES assay::ir)
