#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/requirements/testgen/suite.h"

/// The input of a test generation job.
namespace assay::testgen {

struct TestgenRequest {
  frontends::Input input;
  std::string component;  ///< The component to test. Empty for the whole model.
  bool wants_sequences = false;
  std::vector<std::string> goals, invariants, assumptions;  ///< Each is a property or the name of one.
  /// The tests of a neighbouring component, which supply inputs. It has no cases if there is no driver.
  TestSuite driver;
  std::uint64_t seed = 0;
  std::uint32_t depth = 10;
  double effort = 1;
};

}  // namespace assay::testgen
