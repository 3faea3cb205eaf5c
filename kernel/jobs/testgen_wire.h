#pragma once

#include "kernel/base/bytes.h"
#include "kernel/front/document.h"
#include "kernel/testgen/suite.h"

namespace assay::jobs {

struct TestgenRequest {
  front::Input input;
  std::string component;  ///< If the tests are of just one.
  bool wants_sequences = false;
  std::vector<std::string> goals, invariants, assumptions;  ///< Each is a property, or the name of one.
  testgen::Suite driver;                                    ///< A neighbour's, if it has cases.
  std::uint64_t seed = 0;
  std::uint32_t depth = 10;
  double effort = 1;
};

Bytes encode(const TestgenRequest& request);
TestgenRequest decode_testgen_request(ByteView bytes);

Bytes encode(const std::vector<testgen::Batch>& batches);
std::vector<testgen::Batch> decode_batches(ByteView bytes);

}  // namespace assay::jobs
