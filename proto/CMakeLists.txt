set(CAPNPC_SRC_PREFIX ${PROJECT_SOURCE_DIR})
set(CAPNPC_OUTPUT_DIR ${PROJECT_BINARY_DIR})
capnp_generate_cpp(schema_sources schema_headers campaign.capnp check.capnp leaves.capnp messages.capnp
  testgen.capnp)

add_library(assay_capnp INTERFACE)
target_link_libraries(assay_capnp INTERFACE CapnProto::capnp)
target_compile_options(assay_capnp INTERFACE -include${CMAKE_CURRENT_SOURCE_DIR}/kj_comparisons.h)

assay_library(proto
  GENERATED ${schema_sources}
  USES assay::support
  HIDES assay_capnp)
