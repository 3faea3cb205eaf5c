#include "tests/support/program.h"

namespace assay::test {
namespace {

using Timing = Program;

const std::string compile_generated = "cc -std=c99 -pedantic -Wall -Wextra -Werror c/*.c -lm -o generated";

TEST_F(Timing, WhatComesAfter2To31TicksIsNotCalledImpossible) {
  for (const std::string guard :
       {"time >= 30 * 86400.0", "time >= 1e14", "after(720 h)", "duration(true, 720 h)"}) {
    scratch.write("service.req", "tick 1 ms; initial mode Pumping { to Service when " + guard +
                                     "; } mode Service { to Pumping; }");
    const Json found =
        shell("assay verify service.req --property 'G !active(Service)' --depth 3 --json").json();
    EXPECT_EQ(found["results"][0]["verdict"], "unknown") << guard;
    EXPECT_THAT(shell("assay lint service.req --effort 0.01").out, Not(HasSubstr("dead-transition")))
        << guard;
  }
}

TEST_F(Timing, GeneratedCodeCountsPast2To31Ticks) {
  scratch.write("late.req",
                "tick 1 ms; var t : double; initial mode A { every tick { t = time; } to B when after(720 "
                "h); } mode B {}");
  ASSERT_EQ(shell("assay codegen late.req --out c && " + compile_generated).status, 0);
  const auto answer_to = [&](const std::string& line) {
    return shell("echo '" + line + "' | ./generated").out;
  };
  EXPECT_THAT(answer_to("tick A#after=2591999998"), HasSubstr("mode=A"));
  EXPECT_THAT(answer_to("tick A#after=2591999999"), HasSubstr("mode=B"));
  EXPECT_THAT(answer_to("tick #hidden2=4000000001"), HasSubstr("t=4000000.001"));
}

TEST_F(Timing, GeneratedCodeRefinesFlowsWithTheSameBits) {
  scratch.write("brake.req",
                R"(tick 100 ms; input push : double in [-3, 3]; var v : double = 0.37; var heat : double = 5;
      initial mode Run { flow { v' = push - (v > 0 ? 1 : -1); heat' = v * v - 40 * sqrt(heat) * (heat - 1); } to Run when after(3 ticks); })");
  const Finished finished = shell(
      "set -e; assay testgen brake.req --sequences --effort 0.01 --depth 0 --out runs.json; assay codegen "
      "brake.req --out c;" +
      compile_generated + "; assay test brake.req runs.json --against ./generated --tolerance 0");
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

}  // namespace
}  // namespace assay::test
