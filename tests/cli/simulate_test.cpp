#include "tests/support/program.h"

namespace assay::test {
namespace {

using Simulate = Program;

TEST_F(Simulate, PrintsATableOrCsv) {
  scratch.write("m.prism",
                "dtmc module m x : [9..11]; on : bool; [up] x<11 -> (x'=x+1) & (on'=!on); endmodule");
  EXPECT_EQ(shell("assay simulate m.prism --csv").out,
            "step,action,x,on\n0,,9,false\n1,up,10,true\n2,up,11,false\n");
  EXPECT_EQ(shell("assay simulate m.prism --seed 3 --run 4 --property 'P=? [ F on ]'").out,
            "step  action  x   on\n"
            "0             9   false\n"
            "1     up      10  true\n"
            "\nRun 4 of seed 3:\n"
            "  P=? [ F on ]: satisfied after 1 step\n");
}

TEST_F(Simulate, MakesTheRunsThatTheCampaignMade) {
  const Json result =
      results_of("assay check queue.prism queue.props --const N=2:3 --seed 9 --runs 12 --out r.h5")[1];
  int successes = 0;
  std::size_t steps = 0;
  for (int run = 0; run < 12; ++run) {
    const std::string which = " --json --run " + std::to_string(run);
    const Json trace = shell("assay simulate r.h5 --result 1" + which).json()["trace"];
    EXPECT_EQ(shell("assay simulate queue.prism queue.props --const N=3 --seed 9" + which).json()["trace"],
              trace);
    successes += trace.back()["state"]["length"] == 3 ? 1 : 0;
    steps += trace.size() - 1;
  }
  EXPECT_EQ(successes, result["successes"]);
  EXPECT_EQ(steps, result["steps"]);
}

TEST_F(Simulate, SaysWhenItCutsAnEndlessRun) {
  EXPECT_THAT(shell("assay simulate queue.prism --const N=3 --max-steps 5").out,
              HasSubstr("cut off after 5 steps"));
  EXPECT_THAT(refusal_of("assay simulate queue.prism --const N=3:4"), HasSubstr("one point"));
}

}  // namespace
}  // namespace assay::test
