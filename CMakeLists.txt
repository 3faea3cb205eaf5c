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

# Makes one library of all sources in the current folder but main.cpp. The libraries in USES show in its headers, and
# those in HIDES only in its sources.
function(assay_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "GENERATED;USES;HIDES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX /main.cpp$)
  add_library(assay_${name} STATIC ${sources} ${ARG_GENERATED})
  add_library(assay::${name} ALIAS assay_${name})
  target_link_libraries(assay_${name} PUBLIC assay_options ${ARG_USES} PRIVATE ${ARG_HIDES})
endfunction()

# The architecture page says what each folder is for.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS kernel/CMakeLists.txt report/CMakeLists.txt)
list(TRANSFORM lists REPLACE /CMakeLists.txt "" OUTPUT_VARIABLE folders)
foreach(folder proto ${folders} storage worker coordinator cluster campaign cli packaging)
  add_subdirectory(${folder})
endforeach()

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
