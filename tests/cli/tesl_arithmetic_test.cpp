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

TEST_F(TeslArithmetic, ADefinitionNeedsAValueToo) {
  for (const std::string text : {
           "trel x = 0.0\ntrel y = 1.0 / x",
           "trel y = sqrt(-1.0 - x * x)",
           "trel y = asin(2.0 + x * x)",
           "trel x = 0.0\ntrel y = x - 1.0\ntrel z = ln(y)\ntrel w = z + 1.0",
           "trel x = 0.0\ntrel y = 1.0 / pre x\n@step",
           "trel x = [1.0 0.0] -> 1.0\ntrel y = x / pre x\n@step\n@step",
       })
    EXPECT_EQ(solved(text), "unsatisfiable") << text;
  for (const std::string text :
       {"trel y = tan(pi() / 2.0)", "trel y = 1.0 / sin(pi())", "trel y = sqrt(cos(1e-9) - 1.0)"})
    EXPECT_EQ(solved(text), "unknown") << text;
  for (const std::string text : {"trel y = sqrt(x - 1.0) / x", "trel y = pow(x, 2.0) * sin(x) / sqrt(2.0)",
                                 "trel x = [0.0] -> 1.0\ntrel y = x / pre x\n@step\n@step"})
    EXPECT_EQ(solved(text), "satisfiable") << text;
}

TEST_F(TeslArithmetic, AValueThatRoundsToAShortNumberIsNotExact) {
  for (const std::string text : {
           "trel y = cos(1e-9)\ntrel x * (1.0 - y) = 1.0",
           "trel y = tanh(20.0)\ntrel x * (1.0 - y) = 1.0",
           "trel y = exp(-1000.0)\ntrel z * y = 1.0",
           "trel y = (1.0 - cos(1e-9)) * 2e18\ntrel y = 0.0",
           "trel y = exp(-1000.0) * 1e-300\ntrel y = 0.0",
           "trel atan2(1e-200, 1e200) = 0.0",
           "trel cos(1e-9) = 1.0",
           "trel x * x = cos(1e-9) - 1.0",
           "int-quantity n\ntrel n = tanh(20.0)",
           "a sporadic 1.0 on t\ntrel t = cosh(1e-9)",
       })
    EXPECT_EQ(solved(text), "unknown") << text;
  for (const std::string text : {"trel cos(0.0) + exp(0.0) + ln(1.0) = 2.0", "trel sqrt(<1/9>) = <1/3>",
                                 "trel pow(8.0, <-2/3>) = 0.25", "trel log10(0.001) = -3.0",
                                 "a sporadic 2.0 on t\ntrel t = sqrt(2.0)"})
    EXPECT_EQ(solved(text), "satisfiable") << text;
  EXPECT_EQ(monitored("trel y = (1.0 - cos(1e-9)) * 2e18", "y\n0\n"), "unknown");
}

TEST_F(TeslArithmetic, ABareConstantIsNoFreeQuantity) {
  scratch.write("turn.tesl", "rational-clock t\ntrel w = 2.0 * pi * t\n@step\n");
  scratch.write("turn.csv", "t,w\n1,7\n");
  for (const std::string command : {"assay tesl turn.tesl", "assay tesl turn.tesl --monitor turn.csv"})
    EXPECT_THAT(refusal_of(command), AllOf(HasSubstr(":2:"), HasSubstr("write pi()")));
  EXPECT_EQ(solved("rational-quantity e\ntrel e = 3.0"), "satisfiable");
  EXPECT_EQ(solved("trel e = 3.0\ne implies b"), "satisfiable");
}

TEST_F(TeslArithmetic, NoFormulaHoldsForWantOfARun) {
  scratch.write("none.tesl", "trel y = 1.0\ntrel y = 2.0\na implies b\n@ctl AG a\n");
  const Finished finished = shell("assay tesl none.tesl --json");
  const Json answer = finished.json();
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(answer["verdict"], "unknown");
  EXPECT_EQ(answer["ctl"][0]["verdict"], "unknown");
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
