assay_library(requirements
  SOURCES chance.cpp decisions.cpp definitions.cpp description.cpp differentiation.cpp document.cpp expressions.cpp dormand_prince.cpp file_parser.cpp
    flow_system.cpp flows.cpp functions.cpp linear_flows.cpp runge_kutta.cpp slope_analysis.cpp
    grammar.cpp imports.cpp mode_lowering.cpp mode_tree.cpp model_lowering.cpp property_parser.cpp
    query_lowering.cpp recorder.cpp scenarios.cpp scope.cpp sentences.cpp statement_parser.cpp statements.cpp survey.cpp
    tables.cpp term_parser.cpp
    timing.cpp transitions.cpp typing.cpp wiring.cpp
  ALONE definitions.cpp recorder.cpp scenarios.cpp sentences.cpp statement_parser.cpp statements.cpp wiring.cpp
  USES assay::front)
