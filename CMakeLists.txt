cmake_minimum_required(VERSION 3.25)
project(assay VERSION 0.2.0 DESCRIPTION "A distributed statistical model checker" LANGUAGES C CXX)

option(ASSAY_TESTS "Build the tests" OFF)
option(ASSAY_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)

add_library(assay_options INTERFACE)
target_include_directories(assay_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(assay_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR})
# A fused multiply-add that the compiler chose would make the interpreter and the JIT disagree.
target_compile_options(assay_options INTERFACE -ffp-contract=off
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers $<$<BOOL:${ASSAY_WERROR}>:-Werror>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-restrict>)  # g++ 12 misreads std::variant and std::string.

# Most of the time goes to the standard headers, so sources are compiled eight together.
option(CMAKE_UNITY_BUILD "Compile several sources as one" ON)

# One library a folder. USES shows in the folder's headers; HIDES is seen by its sources only.
# ALONE lists the sources whose private names would clash with their neighbours'.
function(assay_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;ALONE;USES;HIDES")
  set_source_files_properties(${ARG_ALONE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(assay_${name} STATIC ${ARG_SOURCES})
  add_library(assay::${name} ALIAS assay_${name})
  target_link_libraries(assay_${name} PUBLIC assay_options ${ARG_USES} PRIVATE ${ARG_HIDES})
endfunction()

# From the bottom layer to the top; docs/architecture.md says what each is for.
foreach(folder kernel/base kernel/parallel proto kernel/syntax kernel/ir kernel/logic kernel/front
    kernel/front/prism kernel/front/requirements kernel/front/word kernel/front/jani
    kernel/languages kernel/stats kernel/sim
    kernel/trace kernel/jit kernel/methods kernel/explore kernel/smt kernel/reach kernel/review kernel/testgen kernel/codegen
    kernel/verify kernel/argument kernel/tesl kernel/jobs storage worker coordinator cluster
    cli/words cli/report cli packaging)
  add_subdirectory(${folder})
endforeach()

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
