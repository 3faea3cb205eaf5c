find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# What the tests share with the programs below them.
add_library(assay_test_support STATIC fuzz/targets.cpp support/checking.cpp support/scratch.cpp support/word_document.cpp)
target_link_libraries(assay_test_support PUBLIC assay::cli)
target_compile_definitions(assay_test_support PRIVATE ASSAY_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(assay_tests
  cli/argue_test.cpp
  cli/campaign_file_test.cpp
  cli/check_test.cpp
  cli/closest_test.cpp
  cli/examples_test.cpp
  cli/number_format_test.cpp
  cli/guarantees_test.cpp
  cli/hardening_test.cpp
  cli/horizon_test.cpp
  cli/installation_test.cpp
  cli/jani_test.cpp
  cli/manual_test.cpp
  cli/methods_test.cpp
  cli/output_files_test.cpp
  cli/outdated_test.cpp
  cli/questions_test.cpp
  cli/readers_test.cpp
  cli/proofs_test.cpp
  cli/report_test.cpp
  cli/requirements_test.cpp
  cli/resume_test.cpp
  cli/review_test.cpp
  cli/simulate_test.cpp
  cli/stopping_test.cpp
  cli/submit_test.cpp
  cli/tesl_arithmetic_test.cpp
  cli/tesl_test.cpp
  cli/testing_test.cpp
  cli/timing_test.cpp
  cli/verify_test.cpp
  cli/word_test.cpp
  coordinator/lease_manager_test.cpp
  coordinator/unit_tracker_test.cpp
  coordinator/simulated_cluster.cpp
  fuzz/targets_test.cpp
  kernel/frontends/prism/language_test.cpp
  kernel/frontends/req/behaviour_test.cpp
  kernel/frontends/req/errors_test.cpp
  kernel/frontends/req/flows_test.cpp
  kernel/frontends/req/properties_test.cpp
  kernel/frontends/word/formatting_test.cpp
  kernel/frontends/word/translation_test.cpp
  kernel/ir/elementary_test.cpp
  kernel/simulation/jit/agreement_test.cpp
  kernel/simulation/jit/streamlining_test.cpp
  kernel/smc/check_job_test.cpp
  kernel/smc/damage_test.cpp
  kernel/logic/formula_monitor_test.cpp
  kernel/logic/ltl_oracle.cpp
  kernel/smc/methods/agreement_test.cpp
  kernel/requirements/review/lint_test.cpp
  kernel/simulation/semantics_test.cpp
  kernel/simulation/stream_test.cpp
  kernel/simulation/sum_tree_test.cpp
  kernel/smc/stats/bounds_test.cpp
  kernel/smc/stats/cross_check_test.cpp
  kernel/statespace/algorithms_test.cpp
  kernel/support/field_table_test.cpp
  kernel/tesl/agreement_test.cpp
  kernel/requirements/testgen/mcdc_test.cpp
  kernel/simulation/trace/curves_test.cpp
  kernel/simulation/trace/scale_test.cpp
  kernel/simulation/trace/vcd_reader_test.cpp
  kernel/simulation/trace/writers_test.cpp
  kernel/verify/agreement_test.cpp
  kernel/verify/engines_test.cpp
  kernel/verify/rounding_test.cpp
  kernel/verify/soundness_test.cpp
  kernel/verify/vacuity_test.cpp
  layering_test.cpp
  storage/store_test.cpp
  support/engines.cpp
  support/program.cpp
  support/random_model.cpp
  support/random_requirements.cpp
  support/requirements.cpp
  support/verifying.cpp)
set_source_files_properties(kernel/frontends/req/errors_test.cpp kernel/logic/formula_monitor_test.cpp
  kernel/logic/ltl_oracle.cpp kernel/requirements/review/lint_test.cpp kernel/simulation/semantics_test.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(assay_tests PRIVATE assay_test_support assay::jit GTest::gmock_main nlohmann_json::nlohmann_json)
target_compile_definitions(assay_tests PRIVATE ASSAY_PROGRAM="$<TARGET_FILE:assay>")
add_dependencies(assay_tests assay assay_manual)
set(patience 300)
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  set(patience 1800)
endif()
gtest_discover_tests(assay_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${patience})

add_executable(assay_calibration calibration/main.cpp calibration/trials.cpp)
target_link_libraries(assay_calibration PRIVATE assay_test_support)
add_test(NAME Calibration COMMAND assay_calibration 60)

add_executable(assay_scale benchmarks/scale.cpp)
target_link_libraries(assay_scale PRIVATE assay_test_support)

add_executable(assay_sparse benchmarks/sparse.cpp)
target_link_libraries(assay_sparse PRIVATE assay_test_support)

add_library(assay_fuzz_hooks OBJECT fuzz/main.cpp)
target_link_libraries(assay_fuzz_hooks PUBLIC assay_test_support)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(assay_fuzz)
  target_link_libraries(assay_fuzz PRIVATE assay_fuzz_hooks -fsanitize=fuzzer)
endif()

add_test(NAME Cluster.Chaos COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/chaos $<TARGET_FILE:assay> 6)
add_test(NAME Cluster.Slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/slurm $<TARGET_FILE:assay>)
add_test(NAME Cluster.Namespaces COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/namespaces $<TARGET_FILE:assay>)
set_tests_properties(Cluster.Chaos Cluster.Slurm Cluster.Namespaces PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 600 RESOURCE_LOCK cluster)
