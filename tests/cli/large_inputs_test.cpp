// The shortcuts that keep large inputs fast must not change any answer.

#include <fmt/format.h>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class LargeInputs : public Program {};

/// The numbers from `count` down to 1, each between the two texts.
std::string countdown(int count, const char* before, const char* after) {
  std::string text;
  for (int i = count; i > 0; --i) text += fmt::format("{}{}{}", before, i, after);
  return text;
}

TEST_F(LargeInputs, SporadicDatesAreMetInOrderAmongThoseOfADelay) {
  scratch.write("s.tesl", "rational-clock c\nc sporadic " + countdown(100, "", ".0, ") +
                              "7.0\nstart sporadic 2.0 on c\nstart time delayed by 2.5 on c implies e\n"
                              "start time delayed by 5.0 on c implies e\n@policy asap\n@maxstep 101\n@run");
  const Json instants = shell("assay tesl s.tesl --json").json()["runs"][0]["instants"];
  ASSERT_EQ(instants.size(), 101);
  EXPECT_EQ(instants[4]["tags"]["c"], "4.5");
  for (int date = 1; date <= 100; ++date)
    EXPECT_EQ(instants[date - (date < 5 ? 1 : 0)]["tags"]["c"], std::to_string(date));
}

TEST_F(LargeInputs, AllLaterDatesAreStillOwed) {
  scratch.write("s.tesl", "rational-clock c\nc sporadic " + countdown(8, "", ".0, ") +
                              "9.0\n@policy asap\n@step\n@step\n@print");
  const std::string printed = shell("assay tesl s.tesl").out;
  for (int date = 1; date <= 9; ++date)
    EXPECT_EQ(printed.find(fmt::format("owed: c at {} on c", date)) != std::string::npos, date > 2)
        << printed;
}

/// In each of 4 instants, the next date is met or not. Each undated tick happens in one of them, or in none.
/// With 7 undated ticks, the levels after the first have enough states to be divided into shards.
TEST_F(LargeInputs, SporadicDatesGiveTheRightNumberOfRunsInNarrowAndWideLevels) {
  for (const int undated : {0, 1, 7}) {
    scratch.write("s.tesl", "rational-clock c\nc sporadic " + countdown(9, "", ".0, ") + "10.0\n" +
                                countdown(undated, "u", " sporadic\n") +
                                "@step\n@step\n@step\n@step\n@print");
    EXPECT_THAT(shell("assay tesl s.tesl | tr -d ,").out,
                HasSubstr(fmt::format("Satisfiable: {:.0f} runs of 4 instants", 16 * std::pow(5, undated))));
  }
}

TEST_F(LargeInputs, EachCaseOfASplitStartsFromItsOwnValue) {
  scratch.write(
      "m.req",
      "var a : int in [-5, 20] = uniform_int(3, 12); var b : int in [-2, 1] = any;\ninitial mode M {}");
  const auto argue = [&](const char* claim) {
    scratch.write(
        "a.argument.toml",
        fmt::format(
            "root = 's'\nmodel = 'm.req'\n[claim.s]\nassert = ['{}']\nby = 'split'\nover = ['a', 'b']",
            claim));
    return shell("assay argue a.argument.toml --json").json();
  };
  const Json root = argue("G a >= 3")["claims"][0];
  EXPECT_EQ(root["verdict"], "valid");
  EXPECT_EQ(root["leaves"], 10 * 4);
  EXPECT_EQ(root["empty_cases"], 16 * 4);
  const Json refuted = argue("G (a != 11 || b != -1)")["claims"][0];
  EXPECT_EQ(refuted["verdict"], "invalid");
  EXPECT_THAT(refuted["run"].get<std::string>(), AllOf(HasSubstr("a=11"), HasSubstr("b=-1")));
}

TEST_F(LargeInputs, LintFindsJustTheOverlapsAmongManyCommands) {
  std::string model = "dtmc module m pc : [0..99]; b : bool;\n[] pc>97 & b -> true;\n";
  for (int i = 0; i < 100; ++i) model += fmt::format("[] pc={} -> (pc'={}) & (b'=!b);\n", i, (i + 1) % 100);
  scratch.write("m.prism", model + "[] b & 41=pc -> true;\n[] pc>6 & pc<8 -> true;\nendmodule");
  const Json report = shell("assay lint m.prism --json").json();
  std::vector<std::string> places;
  for (const Json& finding : report["findings"]) {
    if (finding["kind"] == "overlapping-transitions") places.push_back(finding["location"]);
  }
  // In every run, b says whether pc is odd. So of the first command's values, only 99 gives an overlap.
  EXPECT_THAT(places, testing::ElementsAre("m.prism:102:1", "m.prism:103:1", "m.prism:104:1"));
}

TEST_F(LargeInputs, LintFindsJustTheDeadOnesAmongManyCommands) {
  // No run of the search gets far from 0, and the model has too many states to enumerate.
  std::string model = "mdp module m pc : [0..200]; n : [0..1000000000];\n[] n<1000000000 -> (n'=n+1);\n";
  for (int i = 0; i < 100; ++i) model += fmt::format("[] pc={0} & n={0}000000 -> (pc'={1});\n", i + 1, i);
  scratch.write("m.prism",
                model + "[] pc=5 & pc=6 -> true;\n[] pc=201 -> true;\n[] n=5 -> (pc'=100);\nendmodule");
  const Json report = shell("assay lint m.prism --json").json();
  std::vector<std::string> places;
  for (const Json& finding : report["findings"]) {
    if (finding["kind"] == "dead-transition") places.push_back(finding["location"]);
  }
  EXPECT_THAT(places, testing::ElementsAre("m.prism:103:1", "m.prism:104:1"));
}

TEST_F(LargeInputs, NoModelIsReadAfterTheLimitOfResultsIsPassed) {
  const std::string sweep = "model = 'queue.prism'\nproperty = 'P=? [ X true ]'\nconst = 'N=1:1:100001'\n";
  scratch.write(
      "c.toml",
      fmt::format("[[job]]\nname = 'a'\n{0}[[job]]\nname = 'b'\n{0}[[job]]\nmodel = 'absent.prism'", sweep));
  EXPECT_THAT(refusal_of("assay run c.toml"),
              AllOf(HasSubstr("limit of 200000 results"), Not(HasSubstr("cannot read"))));
}

TEST_F(LargeInputs, AnErrorOnALongLineOfTomlHasItsColumn) {
  std::string line = "assume = [";
  for (int i = 0; i < 50; ++i) line += "'\xC3\xA9\xE2\x82\xAC', ";  // Six characters in nine bytes.
  scratch.write("a.argument.toml", "root = 's'\n[claim.s]\nsystem = '\xC3\xA9'\nby = 'fact'\n" + line + "7]");
  EXPECT_THAT(refusal_of("assay argue a.argument.toml"),
              HasSubstr(fmt::format("toml:5:{}:", 10 + 50 * 6 + 1)));
}

}  // namespace
}  // namespace assay::test
