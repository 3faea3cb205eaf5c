#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/scratch.h"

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

/// Tests of the built program, as a user's shell runs it, in a folder with copies of the examples.
class Program : public testing::Test {
 protected:
  Program();

  /// The shell knows `assay`, and `ranks N COMMAND` to run one under mpirun.
  Finished shell(const std::string& script) const;
  /// The "results" of a command that must end with status 0.
  Json results_of(const std::string& command) const;
  /// What a command says that must end with status 2 and print nothing else.
  std::string refusal_of(const std::string& command) const;

  Scratch scratch;
};

void expect_within(const Json& result, double truth);

}  // namespace assay::test
