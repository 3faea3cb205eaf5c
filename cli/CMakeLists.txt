assay_library(cli
  USES assay::cluster assay::codegen assay::html_report
  HIDES CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
