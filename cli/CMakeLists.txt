assay_library(cli
  USES assay::cluster assay::codegen assay::report
  HIDES CLI11::CLI11)

add_executable(assay main.cpp)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
