#pragma once

#include "kernel/requirements/testgen/testgen_request.h"
#include "kernel/support/bytes.h"

/// Converts the types of the test generation job to the Cap'n Proto messages of proto/testgen.capnp, and
/// back.
namespace assay::testgen {

Bytes encode(const TestgenRequest& request);
TestgenRequest decode_testgen_request(ByteView bytes);

Bytes encode(const std::vector<TestBatch>& batches);
std::vector<TestBatch> decode_test_batches(ByteView bytes);

}  // namespace assay::testgen
