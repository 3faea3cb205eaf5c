assay_library(cli
  SOURCES answer.cpp answer_json.cpp arguments.cpp campaign_file.cpp check_json.cpp check_options.cpp
    child.cpp codegen.cpp destination.cpp diagram.cpp explain.cpp exports.cpp graphviz.cpp
    herald.cpp horizons.cpp import.cpp lazy_result_file.cpp leaf_json.cpp leaf_options.cpp lint.cpp offers.cpp
    opening.cpp output_file.cpp output_kinds.cpp
    progress_line.cpp report.cpp resume.cpp run.cpp simulate.cpp simulation.cpp simulation_text.cpp
    single_job.cpp sitting.cpp status.cpp submit.cpp suite_csv.cpp suite_file.cpp suite_json.cpp
    terminal.cpp tesl.cpp tesl_json.cpp tesl_monitor.cpp tesl_prompt.cpp test.cpp test_report.cpp
    testgen.cpp tolerances.cpp translation_warnings.cpp typed.cpp usage.cpp
    usage_of_campaigns.cpp usage_of_models.cpp watchdog.cpp
  USES assay::cluster assay::codegen assay::report
  HIDES CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
