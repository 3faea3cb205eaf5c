#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/scratch.h"

/// The fixture for end-to-end tests of the `assay` program.
namespace assay::test {

using Json = nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Finished {
  int status;
  std::string out, err;

  Json json() const;
};

/// Runs the built program from a shell, in a scratch folder that has copies of the examples.
class Program : public testing::Test {
 protected:
  Program();

  /// Runs a bash script. It can call `assay`, and `ranks N COMMAND` to run a command under mpirun.
  Finished shell(const std::string& script) const;
  /// Expects the command to exit with status 0, and returns the "results" of its JSON output.
  Json results_of(const std::string& command) const;
  /// Expects the command to exit with status 2 and no standard output, and returns its standard error.
  std::string refusal_of(const std::string& command) const;

  Scratch scratch;
};

void expect_within(const Json& result, double truth);

}  // namespace assay::test
