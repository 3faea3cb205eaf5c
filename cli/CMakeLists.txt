assay_library(cli
  SOURCES answer.cpp answer_json.cpp arguments.cpp campaign_file.cpp check.cpp check_options.cpp check_text.cpp
    check_troubles.cpp explain.cpp figures.cpp horizons.cpp opening.cpp progress_line.cpp resume.cpp run.cpp
    simulate.cpp simulation.cpp simulation_text.cpp sitting.cpp status.cpp submit.cpp terminal.cpp text_table.cpp
    tolerances.cpp typed.cpp
  USES assay::cluster assay::coordinator assay::trace
  HIDES CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::TOML)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
