#include <gtest/gtest.h>

#include "kernel/simulation/choice/simulator_portfolio.h"
#include "tests/support/engines.h"

// The portfolio measures time, so these tests assert only what holds however fast the machine is.

namespace assay::test {
namespace {

class Portfolio : public testing::Test {
 protected:
  std::unique_ptr<smc::QueryGroup> instance = instance_of(
      request_for("ctmc module m x : [0..9]; [] x<9 -> 1 : (x'=x+1); [] x>0 -> 2 : (x'=x-1); endmodule",
                  "P=? [ F<=20 x=9 ]"));
  const ir::Program& program = instance->program;
  simulation::SimulatorChooser chooser;
};

TEST_F(Portfolio, CompilesOnlyWhatIsWorthIt) {
  EXPECT_EQ(chooser.for_plain_runs(program, {}, 0).name, "bytecode");
  EXPECT_TRUE(chooser.for_plain_runs(program, {}, 1e9).kernel);
}

TEST_F(Portfolio, CountsTheEarlierPointsOfASweep) {
  chooser.add_scalar_time(std::chrono::minutes(1));
  EXPECT_TRUE(chooser.for_plain_runs(program, {}, 0).kernel);
}

TEST_F(Portfolio, ObeysAGivenWidth) {
  EXPECT_EQ(simulation::SimulatorChooser(4).for_plain_runs(program, {}, 0).kernel.value().layout.width(), 4);
  EXPECT_EQ(simulation::SimulatorChooser(0).for_plain_runs(program, {}, 1e12).name, "interpreter");
}

TEST_F(Portfolio, LeavesASimulatorThatIsSlowInABatch) {
  simulation::SimulatorPortfolio portfolio(chooser, program, {}, simulation::RunStarts::Plain);
  portfolio.choose(1e8);
  portfolio.record({.time = std::chrono::seconds(10)});  // Any warm-up is over by now.
  const std::string first = portfolio.choose(1e8).name;
  portfolio.record({.runs = 10, .steps = 100, .time = std::chrono::milliseconds(200)});
  EXPECT_NE(portfolio.choose(1e8).name, first);
}

TEST_F(Portfolio, ChoosesForRunsThatMakeNoStep) {
  for (const char* property : {"P=? [ F x=0 ]", "P=? [ x=1 U x=2 ]", "P=? [ F<=0 x=1 ]"}) {
    const auto decided =
        instance_of(request_for("dtmc module m x : [0..3]; [] x<3 -> (x'=x+1); endmodule", property));
    EXPECT_EQ(simulation::SimulatorChooser().for_plain_runs(decided->program, {}, 0).name, "bytecode");
    EXPECT_TRUE(simulation::SimulatorChooser(4).for_plain_runs(decided->program, {}, 0).kernel);
  }
}

}  // namespace
}  // namespace assay::test
