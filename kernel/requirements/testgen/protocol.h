#pragma once

#include "kernel/requirements/testgen/test_replayer.h"

/// Back-to-back testing: drives an implementation through a test and compares it with the model.
/// docs/reference/testing.md defines the line protocol.
namespace assay::testgen {

/// Thrown when the implementation hangs or exits.
struct NoReplyError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sends one line and returns the reply. Throws NoReplyError.
using LineExchange = std::function<std::string(const std::string&)>;

/// Returns a callback for TestReplayer. After each step of the model, it has the implementation take the same
/// step, and compares the values that the implementation reports with those of the model.
///
/// The implementation stands for one `instance` of a component, where 0 is the whole model. It uses names
/// without that instance's prefix. `unreported` is filled with the variables of the instance and of those
/// inside it, and each is removed once the implementation reports it. If the instance has out ports, it stays
/// empty, because those are always compared.
TestReplayer::StepCallback back_to_back(const TestBinding& binding, std::size_t instance, double tolerance,
                                        LineExchange exchange, std::set<std::string>& unreported);

}  // namespace assay::testgen
