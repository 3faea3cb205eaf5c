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

/// The implementation corresponds to that instance of the model, and uses names without the instance's
/// prefix. `unreported` holds the names that should be compared, but that the implementation has not yet
/// reported. They are the variables of the instance and of those inside it. If the instance has out ports, it
/// stays empty, because those are always compared.
TestReplayer::StepCallback back_to_back(const TestBinding& binding, std::size_t instance, double tolerance,
                                        LineExchange exchange, std::set<std::string>& unreported);

}  // namespace assay::testgen
