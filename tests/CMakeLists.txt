find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# What the tests share. Scratch folders are apart from the rest, which needs the whole kernel.
add_library(assay_scratch STATIC support/scratch.cpp)
target_link_libraries(assay_scratch PUBLIC assay::support)
target_compile_definitions(assay_scratch PRIVATE ASSAY_SOURCE="${PROJECT_SOURCE_DIR}")

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support EXCLUDE REGEX "/(scratch|program)[.]cpp$")
add_library(assay_test_support STATIC ${support})
target_link_libraries(assay_test_support PUBLIC assay_scratch assay::job_registry assay::jit GTest::gmock)

add_library(assay_fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(assay_fuzz_targets PUBLIC assay_test_support assay::cli)

set(timeout 300)
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  set(timeout 1800)
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS slow_tests.txt)
file(STRINGS slow_tests.txt slow_tests REGEX "^[^#]")
list(JOIN slow_tests : slow_filter)

file(GLOB_RECURSE unclaimed_tests CONFIGURE_DEPENDS *_test.cpp)

# Makes the program assay_LAYER_tests of the FILES and of all sources under the FOLDERS. Its tests have the name of the
# layer as a label, and those in slow_tests.txt have the label `slow` too. Their cost makes CTest start them first.
function(assay_test_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FOLDERS;FILES;USES")
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  list(TRANSFORM ARG_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(APPEND sources ${ARG_FILES})
  list(REMOVE_ITEM unclaimed_tests ${sources})
  set(unclaimed_tests ${unclaimed_tests} PARENT_SCOPE)

  set(program assay_${layer}_tests)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE ${ARG_USES} assay_scratch GTest::gmock_main nlohmann_json::nlohmann_json)
  set(options DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${timeout} LABELS ${layer})
  gtest_discover_tests(${program} TEST_FILTER -${slow_filter} ${options})
  gtest_discover_tests(${program} TEST_FILTER ${slow_filter} ${options} LABELS slow COST 10)
endfunction()

assay_test_layer(foundation
  FOLDERS kernel/ir kernel/statespace kernel/support proto
  FILES layering_test.cpp
  USES assay::proto assay::statespace assay::syntax)
assay_test_layer(frontends
  FOLDERS kernel/frontends kernel/logic
  USES assay_test_support assay::review)
assay_test_layer(simulation
  FOLDERS kernel/simulation kernel/smc
  USES assay_test_support)
assay_test_layer(numeric
  FOLDERS kernel/numeric
  USES assay_test_support PkgConfig::GMP)
# These tests spend their time in the engine and in GMP.
target_compile_options(assay_numeric_tests PRIVATE -O0)
assay_test_layer(verify
  FOLDERS kernel/smt kernel/verify
  USES assay_test_support assay::review)
assay_test_layer(requirements
  FOLDERS kernel/requirements
  USES assay_test_support assay::review)
assay_test_layer(tesl
  FOLDERS kernel/tesl
  USES assay_test_support)
assay_test_layer(distribution
  FOLDERS coordinator storage worker
  USES assay_test_support assay::coordinator assay::worker)
assay_test_layer(cli
  FOLDERS campaign cli report
  FILES fuzz/targets_test.cpp support/program.cpp
  USES assay_fuzz_targets)
target_compile_definitions(assay_cli_tests PRIVATE ASSAY_PROGRAM="$<TARGET_FILE:assay>")
# These tests spend their time waiting for the program, so optimising them would only slow the build.
target_compile_options(assay_cli_tests PRIVATE -O0)
add_dependencies(assay_cli_tests installable)

if(unclaimed_tests)
  message(FATAL_ERROR "These tests would never run, because no layer has their folder: ${unclaimed_tests}")
endif()

add_executable(assay_calibration calibration/main.cpp calibration/trials.cpp)
target_link_libraries(assay_calibration PRIVATE assay_test_support)
add_test(NAME Calibration COMMAND assay_calibration 60)
add_test(NAME ReferenceVectors COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel/smc/stats/make_vectors.py --check)
set_tests_properties(Calibration ReferenceVectors PROPERTIES LABELS "simulation;slow" COST 60)

add_executable(assay_scale benchmarks/scale.cpp)
target_link_libraries(assay_scale PRIVATE assay_test_support assay::coordinator)


add_library(assay_fuzz_hooks OBJECT fuzz/main.cpp)
target_link_libraries(assay_fuzz_hooks PUBLIC assay_fuzz_targets)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(assay_fuzz)
  target_link_libraries(assay_fuzz PRIVATE assay_fuzz_hooks -fsanitize=fuzzer)
endif()

add_test(NAME Cluster.Chaos COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/chaos $<TARGET_FILE:assay> 6)
add_test(NAME Cluster.Slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/slurm $<TARGET_FILE:assay>)
add_test(NAME Cluster.Sites COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/sites $<TARGET_FILE:assay>)
add_test(NAME Cluster.Namespaces COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/namespaces $<TARGET_FILE:assay>)
set_tests_properties(Cluster.Chaos Cluster.Slurm Cluster.Sites Cluster.Namespaces PROPERTIES
  LABELS "distribution;slow" COST 30 SKIP_RETURN_CODE 77 TIMEOUT 600 RESOURCE_LOCK cluster)
