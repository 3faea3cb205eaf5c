set(CAPNPC_SRC_PREFIX ${PROJECT_SOURCE_DIR})
set(CAPNPC_OUTPUT_DIR ${PROJECT_BINARY_DIR})
capnp_generate_cpp(schema_sources schema_headers campaign.capnp check.capnp messages.capnp)

assay_library(proto
  SOURCES local_link.cpp messages.cpp ${schema_sources}
  USES assay::base CapnProto::capnp)
