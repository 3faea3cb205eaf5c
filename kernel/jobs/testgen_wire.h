#pragma once

#include "kernel/base/bytes.h"
#include "kernel/front/document.h"
#include "kernel/testgen/suite.h"

/// The request of a test generation job, and the conversion of requests and results to and from the Cap'n
/// Proto messages of proto/testgen.capnp.
namespace assay::jobs {

struct TestgenRequest {
  front::Input input;
  std::string component;  ///< The component to test. Empty for the whole model.
  bool wants_sequences = false;
  std::vector<std::string> goals, invariants, assumptions;  ///< Each is a property or the name of one.
  /// The tests of a neighbouring component, which supply inputs. It has no cases if there is no driver.
  testgen::Suite driver;
  std::uint64_t seed = 0;
  std::uint32_t depth = 10;
  double effort = 1;
};

Bytes encode(const TestgenRequest& request);
TestgenRequest decode_testgen_request(ByteView bytes);

Bytes encode(const std::vector<testgen::Batch>& batches);
std::vector<testgen::Batch> decode_batches(ByteView bytes);

}  // namespace assay::jobs
