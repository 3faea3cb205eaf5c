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
  /// The suite of `--driven-by`, whose sequences supply inputs; see driver_inputs.h. It may have no cases.
  TestSuite driver;
  std::uint64_t seed = 0;
  std::uint32_t depth = 10;  ///< The number of ticks that Z3 looks ahead.
  double effort = 1;         ///< Multiplies the budgets of the search and of Z3.
};

}  // namespace assay::testgen
