#include "tests/support/program.h"

namespace assay::test {
namespace {

using Closest = Program;

TEST_F(Closest, FindsWhatPlainRunsFind) {
  // Nothing comes nearer before the end, and both extremes of the input are safe.
  scratch.write("late.req",
                R"(input u : double in [0, 1]; var n : int; var ok : bool = true; var sum : double;
      mode M { every tick { n += 1; sum += u * (1 - u); ok = n != 20000 || abs(sum / n - 1 / 6.0) > 0.002; } })");
  const Finished finished =
      shell("assay testgen late.req --closest 'always ok' --effort 0.1 --depth 0 --json");
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_EQ(finished.json()["closest"][0]["ticks"], 20000);
}

TEST_F(Closest, DoesNotCallAnInvariantKept) {
  scratch.write("far.req", "var n : int; mode M { every tick { n += 1; } }");
  EXPECT_THAT(shell("assay testgen far.req --closest 'always n < 1000000' --effort 0.001").out,
              AllOf(HasSubstr("proves nothing"), Not(HasSubstr("kept"))));
}

}  // namespace
}  // namespace assay::test
