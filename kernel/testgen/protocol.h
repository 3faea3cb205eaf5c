#pragma once

#include "kernel/testgen/replay.h"

/// How an implementation is led through a test, beside the model: docs/testing.md defines it.
namespace assay::testgen {

/// The implementation has hung or died.
struct Unanswered : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Sends a line, and returns the one that answers it. Throws Unanswered.
using Exchange = std::function<std::string(const std::string&)>;

/// The implementation stands for that instance of the model, and knows its names without the instance's own.
/// `untold` gets the names that are to be compared but that the implementation has not yet told. Those are
/// its variables and those of the instances inside it, unless it has out ports, which are always compared.
Replay::Follower back_to_back(const Rig& rig, std::size_t instance, double tolerance, Exchange exchange,
                              std::set<std::string>& untold);

}  // namespace assay::testgen
