assay_library(words
  SOURCES argue_graph.cpp argue_text.cpp check_details.cpp check_premises.cpp check_text.cpp check_troubles.cpp counterexample.cpp
    coverage_text.cpp figures.cpp job_kinds.cpp outdated.cpp review_text.cpp standing.cpp tesl_text.cpp testgen_text.cpp
    text_table.cpp verify_text.cpp
  USES assay::coordinator assay::review assay::trace)
