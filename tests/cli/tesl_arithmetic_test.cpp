#include <fmt/format.h>

#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class TeslArithmetic : public Program {
 protected:
  std::string solved(const std::string& text) const {
    scratch.write("s.tesl", text + "\n@step\n");
    return shell("assay tesl s.tesl --json").json().at("verdict");
  }

  std::string monitored(const std::string& text, const std::string& trace) const {
    scratch.write("s.tesl", text + '\n');
    scratch.write("s.csv", trace);
    return shell("assay tesl s.tesl --monitor s.csv --json").json().at("verdict");
  }
};

TEST_F(TeslArithmetic, ARelationWithNoValueIsNotSatisfied) {
  for (const std::string side : {"1.0 / x", "x / x", "ln(x)", "log10(x - 1.0)", "sqrt(x - 1.0)",
                                 "acos(x + 2.0)", "pow(x, -1.0)", "pow(x - 1.0, 0.5)", "w / (w * x)"})
    EXPECT_EQ(solved("trel x = 0.0\ntrel y = 5.0\ntrel y = " + side), "unsatisfiable") << side;
  // Z3 must not choose a divisor of zero either.
  EXPECT_EQ(solved("trel x * x = 0.0\ntrel y = 5.0\ntrel y = 1.0 / x"), "unsatisfiable");
  EXPECT_EQ(solved("trel x = 0.0\ntrel shown = 1.0 / x"), "satisfiable");
  EXPECT_EQ(monitored("trel v = (d x) / (d t)", "x,t,v\n0,1,0\n2,2,2\n2,2,7\n"), "violated");
}

TEST_F(TeslArithmetic, AContradictionThatIsOnlyRoundingIsUnknown) {
  for (const std::string truth : {
           "trel y = sqrt(2.0)\ntrel y * y = 2.0",
           "trel sin(pi()) = 0.0",
           "trel 1.0e30 * (sqrt(2.0) * sqrt(2.0) - 2.0) = 0.0",
           "trel y = sqrt(2.0) * x\ntrel z = sqrt(2.0) * y\ntrel z = 2.0 * x\ntrel x = 1.0",
           "int-quantity n\ntrel n = sqrt(2.0) * sqrt(2.0)",
           "trel y = [1.0] -> sqrt(2.0) * pre y\n@step\n@step\ntrel y = 2.0",
           "a sporadic 2.0 on t\ntrel t = sqrt(2.0) * sqrt(2.0)",
           "trel x * x = 2.0\ntrel x * z = sqrt(2.0) * z\ntrel z * z = 1.0",
           "trel y = 1.0 / (1.0 - cos(1.0e-9))\ntrel y * z = 1.0\ntrel z * z = w * w",
       })
    EXPECT_EQ(solved(truth), "unknown") << truth;
  EXPECT_EQ(solved("trel y = sqrt(2.0)\ntrel y * y = 2.000000000001"), "unsatisfiable");
  EXPECT_EQ(solved("trel y = sqrt(4.0)\ntrel y = 2.0"), "satisfiable");
}

TEST_F(TeslArithmetic, TheMonitorAcceptsATagAsADoublePrintsIt) {
  const std::string thirds =
      "rational-clock t periodic <1/3>\ntrel u = 7.0 * t + 0.1\ntrel r = sqrt(t)\nt time delayed by 1.0 on u "
      "implies b";
  for (const char* format : {"{}", "{:.17g}", "{:.16g}", "{:.6g}"}) {
    std::string trace = "t.tick,t,u,r\n";
    for (int k = 0; k < 100; ++k) {  // Each date of t and of b is a multiple of 1/21.
      trace += k % 7 == 0 ? "1," : "0,";
      for (const double tag : {k / 21.0, (10 * k + 3) / 30.0, std::sqrt(k / 21.0)})
        trace += fmt::format(fmt::runtime(format), tag) + ',';
      trace.back() = '\n';
    }
    EXPECT_EQ(monitored(thirds, trace), format == std::string("{:.6g}") ? "violated" : "conforms") << format;
  }
  EXPECT_EQ(monitored("trel y = 3.0 * x", "x,y\n0.1,0.30000000000000004\n"), "conforms");
  EXPECT_EQ(monitored("trel y = 3.0 * x", "x,y\n0.1,0.30000000000001\n"), "violated");
  EXPECT_EQ(monitored("a sporadic <1/3> on t", "t,a\n0.3333333333333333,0\n1,0\n"), "violated");
  EXPECT_EQ(monitored("int-clock t\na sporadic 10000000000000001 on t",
                      "t,a\n10000000000000000,1\n10000000000000002,0\n"),
            "violated");
}

TEST_F(TeslArithmetic, AnUnknownClockInADirectiveIsAnError) {
  for (const std::string directive :
       {"@ctl EF brak", "@scenario 1 brak", "@scenario 1 (pedal -> brak)", "@run until brak",
        "@stop when brak", "@print select brak", "@output csv select brak", "@driving-clock brak"}) {
    scratch.write("slip.tesl", "pedal implies brake\n" + directive + '\n');
    for (const std::string command : {"assay tesl slip.tesl", "assay tesl < slip.tesl"})
      EXPECT_THAT(refusal_of(command), AllOf(HasSubstr(":2:"), HasSubstr("did you mean 'brake'")))
          << directive;
  }
  EXPECT_EQ(solved("@scenario 1 pedal\npedal implies brake"), "satisfiable");
  scratch.write("empty.tesl", "// Nothing yet.\n@step\n");
  EXPECT_THAT(refusal_of("assay tesl empty.tesl"), HasSubstr("'empty.tesl' has no constraint"));
}

TEST_F(TeslArithmetic, AStopInsideOneInstantKeepsTheAnswerSoFar) {
  // Thirteen pigeons have no place in twelve holes, which takes a search of 12! steps to see.
  std::string text = "a implies b\n@step\n";
  for (int pigeon = 0; pigeon <= 12; ++pigeon) {
    text += "a implies b";
    for (int hole = 0; hole < 12; ++hole) text += fmt::format(" \\/ p{}-{}", pigeon, hole);
    text += '\n';
    for (int hole = 0; hole < 12; ++hole) {
      for (int other = 0; other < pigeon; ++other)
        text += fmt::format("p{0}-{1} excludes p{2}-{1}\n", pigeon, hole, other);
    }
  }
  scratch.write("hard.tesl", text + "a excludes b\n@step\n");
  const Finished finished = shell("assay tesl hard.tesl --time-limit 1s --json");
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.json()["verdict"], "unknown");
}

}  // namespace
}  // namespace assay::test
