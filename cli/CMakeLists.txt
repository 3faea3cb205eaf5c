assay_library(cli
  SOURCES answer.cpp answer_json.cpp argue_graph.cpp argue_text.cpp arguments.cpp campaign_file.cpp
    check_details.cpp check_json.cpp check_options.cpp check_text.cpp check_troubles.cpp child.cpp codegen.cpp counterexample.cpp diagram.cpp
    explain.cpp exports.cpp figures.cpp files.cpp horizons.cpp import.cpp job_kinds.cpp leaf_json.cpp
    leaf_options.cpp lint.cpp opening.cpp progress_line.cpp resume.cpp run.cpp simulate.cpp simulation.cpp
    simulation_text.cpp single_job.cpp sitting.cpp status.cpp submit.cpp suite_csv.cpp suite_file.cpp
    suite_json.cpp terminal.cpp tesl.cpp tesl_json.cpp tesl_monitor.cpp tesl_prompt.cpp tesl_text.cpp test.cpp
    test_report.cpp testgen.cpp testgen_text.cpp text_table.cpp tolerances.cpp translation_warnings.cpp
    typed.cpp verify_text.cpp
  USES assay::cluster assay::codegen assay::review assay::coordinator assay::trace
  HIDES CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::TOML)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
