assay_library(cli
  SOURCES answer.cpp answer_json.cpp argue_graph.cpp argue_text.cpp arguments.cpp campaign_file.cpp
    check_options.cpp check_text.cpp check_troubles.cpp counterexample.cpp explain.cpp exports.cpp figures.cpp
    horizons.cpp import.cpp job_kinds.cpp leaf_json.cpp leaf_options.cpp opening.cpp progress_line.cpp resume.cpp run.cpp
    simulate.cpp simulation.cpp simulation_text.cpp single_job.cpp sitting.cpp status.cpp submit.cpp terminal.cpp
    tesl.cpp tesl_json.cpp tesl_monitor.cpp tesl_prompt.cpp tesl_text.cpp
    text_table.cpp tolerances.cpp translation_warnings.cpp typed.cpp verify_text.cpp
  USES assay::cluster assay::coordinator assay::trace
  HIDES CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::TOML)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
