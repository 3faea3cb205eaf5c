#include "tests/support/program.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "kernel/support/shell.h"

namespace assay::test {

Json Finished::json() const { return Json::parse(out); }

Program::Program() { std::filesystem::copy(source_path("examples"), scratch.path()); }

Finished Program::shell(const std::string& script) const {
  // A sampled verdict is wrong for a few seeds, so no test may depend on a random one.
  const std::string whole = fmt::format(
      "cd {}; PATH={}:$PATH; export ASSAY_SEED=1; exec </dev/null >.out 2>.err\n"
      "ranks() {{ mpirun --allow-run-as-root --oversubscribe -np \"$@\"; }}\n{}",
      shell_quote(scratch.path().string()),
      shell_quote(std::filesystem::path(ASSAY_PROGRAM).parent_path().string()), script);
  const int status = std::system(("bash -c " + shell_quote(whole)).c_str());  // NOLINT(concurrency-mt-unsafe)
  return {WEXITSTATUS(status), scratch.read(".out"), scratch.read(".err")};
}

Json Program::results_of(const std::string& command) const {
  const Finished finished = shell(command + " --json");
  EXPECT_EQ(finished.status, 0) << command << '\n' << finished.err;
  return finished.json().at("results");
}

std::string Program::refusal_of(const std::string& command) const {
  const Finished finished = shell(command);
  EXPECT_EQ(finished.status, 2) << command << '\n' << finished.err;
  EXPECT_EQ(finished.out, "") << command;
  return finished.err;
}

void expect_within(const Json& result, double truth) {
  const auto lower = result.at("lower").get<double>();
  EXPECT_LE(lower, truth) << result;
  // An absolute margin would make any interval pass for a rare event.
  const double widest = std::max(0.9 * std::abs(truth), truth > 0 && truth < 1e-6 ? 0 : 0.05);
  EXPECT_GE(lower, truth - widest) << "the bounds say next to nothing: " << result;
  if (result.at("upper") == "infinity") return;
  const auto upper = result.at("upper").get<double>();
  EXPECT_GE(upper, truth) << result;
  const bool is_maximum = upper == 1 && !result.value("attained", Json()).is_null();
  EXPECT_TRUE(is_maximum || upper - lower <= widest) << "the bounds say next to nothing: " << result;
}

}  // namespace assay::test
