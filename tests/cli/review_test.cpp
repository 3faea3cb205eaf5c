#include "tests/support/program.h"

namespace assay::test {
namespace {

using testing::EndsWith;

class Review : public Program {
 protected:
  Review() {
    scratch.write("slow.req",
                  "input N2 : int in [0, 1000];\ninitial mode Slow {\n  to Beyond when N2 < 202;\n  to "
                  "Normal when N2 > 200;\n}\n"
                  "mode Beyond { to Slow; }\nmode Normal { to Slow; }\nmode Spare { to Slow; }\n");
  }

  /// As Graphviz reads the diagram.
  int count(const std::string& what, const std::string& arguments) const {
    return std::stoi(shell("assay diagram " + arguments + " | dot -Tplain | grep -c '" + what + "'").out);
  }
};

TEST_F(Review, LintTellsOfEachFindingWithItsPlaceAndWitness) {
  const Finished told = shell("assay lint slow.req door.req");
  EXPECT_EQ(told.status, 1);
  EXPECT_THAT(told.out, AllOf(HasSubstr("slow.req:4:3: error: "), HasSubstr("with N2 = 201"),
                              EndsWith("1 error, 1 warning.\n")));
  const Json findings = shell("assay lint slow.req --json").json().at("findings");
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0]["subjects"], Json({"Slow", "Beyond", "Normal"}));
  EXPECT_EQ(findings[0]["witness"], Json({{"N2", 201}}));
  EXPECT_EQ(findings[1]["kind"], "unreachable-mode");
  EXPECT_EQ(findings[1]["location"], "slow.req:8:6");
}

TEST_F(Review, WhatCannotBeReadIsBadInput) {
  scratch.write("torn.req", "var x : int\nvar y : int;");
  const Finished torn = shell("assay lint torn.req --json");
  EXPECT_EQ(torn.status, 2);
  EXPECT_EQ(torn.json()["findings"][0]["kind"], "syntax");
  EXPECT_THAT(refusal_of("assay lint missing.req"), HasSubstr("cannot read"));
  EXPECT_THAT(refusal_of("assay lint queue.prism --const N=1:3"), HasSubstr("one value"));
  EXPECT_THAT(refusal_of("assay diagram door.req --mode lifter.Stil"), HasSubstr("lifter.Still"));
  EXPECT_THAT(refusal_of("assay diagram door.req --out door.req"), HasSubstr("overwritten"));
}

TEST_F(Review, TheExamplesAndTheTemplateLintClean) {
  for (const char* models : {"*.req voter.prism template.docx", "queue.prism queue.props --const N=5",
                             "link.prism --const TRIES=3,loss=0.1"}) {
    const Finished linted =
        shell(std::string("rm -f slow.req; assay import --template --force && assay lint --json ") + models);
    EXPECT_EQ(linted.status, 0) << linted.err;
    EXPECT_EQ(linted.json().at("findings"), Json::array());
  }
  EXPECT_THAT(shell("assay lint engine.req --const NO_INIT=true").out,
              HasSubstr("'EGT_limit' is read here, but it has no initial value"));
}

TEST_F(Review, DiagramsHaveJustTheModelsPartsAndMarkFindings) {
  EXPECT_EQ(count("^node", "slow.req"), 4);
  EXPECT_EQ(count("^edge", "slow.req"), 5);
  EXPECT_EQ(count("^node.*unreachable-mode", "slow.req"), 1);
  EXPECT_EQ(count("^edge.*overlapping-transitions", "slow.req"), 2);
  EXPECT_EQ(count("^edge", "door.req --architecture"), 11);
  EXPECT_EQ(count("^node", "door.req --component lifter"), 5);
  EXPECT_EQ(count("^node", "engine.req --mode Idle"), 3);
  EXPECT_EQ(count("^edge", "engine.req --mode Idle"), 1);
  EXPECT_EQ(count("^edge", "engine.req --module govern"), 6);
  EXPECT_THAT(shell("assay diagram door.req --scenario reversal --svg").out,
              AllOf(HasSubstr("<svg"), HasSubstr(">jam(true)<")));
}

TEST_F(Review, TextInADiagramStaysText) {
  scratch.write(
      "odd.req",
      R"(input p : bool; initial mode A { to B when p /* "]; <b>\N &amp; */ && p; } mode B { to A; })");
  EXPECT_THAT(shell("assay diagram odd.req --svg").out, HasSubstr(R"(&quot;]; &lt;b&gt;\N &amp;amp;)"));
}

TEST_F(Review, AScenarioIsAPropertyWithTheProbabilityOfItsChart) {
  scratch.write("coin.req", R"(input heads : bool ~ bernoulli(0.5);
component Echo { port in heard : bool; port out said : bool; mode M { every tick { if (heard) send said(true); } } }
instance echo : Echo; connect heads -> echo.heard;
scenario early   { environment -> echo : heads(true) within 2 ticks; }
scenario twice   { echo -> environment : said within 1 ticks; echo -> environment : said(true) within 2 ticks; }
scenario spaced  { condition heads within 2 ticks; condition !heads after 2 ticks within 2 ticks; }
scenario lasting { condition heads for 2 ticks within 1 ticks; condition !heads within 1 ticks; }
scenario echoes  { environment -> system : heads(true); then echo -> environment : said(true) within 0 ticks; }
scenario repeats { condition heads within 2 ticks; then condition heads after 1 ticks within 1 ticks; })");
  const Json results =
      results_of("assay check coin.req --horizon 9 --runs 20000 --seed 1 --confidence 0.9999");
  // In `repeats`, tosses 1 to 3 must have no heads before tails: TTT, TTH, THH or HHH.
  const std::array truths{3.0 / 4, 3.0 / 8, 7.0 / 16, 1.0 / 16, 1.0, 1.0 / 2};
  for (std::size_t i = 0; i < truths.size(); ++i) expect_within(results.at(i), truths.at(i));
  std::vector<std::string> verdicts;
  const Json verified = shell("assay verify coin.req --json").json();
  for (const Json& result : verified["results"]) verdicts.push_back(result["verdict"]);
  EXPECT_THAT(verdicts, testing::ElementsAre("holds", "holds", "holds", "holds", "holds", "violated"));
}

TEST_F(Review, AVariableMayBeNamedScenario) {
  scratch.write("named.req", "var scenario : bool; var done : bool = true;");
  EXPECT_EQ(results_of("assay check named.req --property 'scenario U done' --runs 9").at(0)["successes"], 9);
}

TEST_F(Review, AScenariosMessagesMustHaveAWay) {
  const auto refusal = [&](const std::string& event) {
    return refusal_of("assay check door.req --property 'scenario s { " + event + " }'");
  };
  EXPECT_THAT(refusal("lock -> window : motor;"), HasSubstr("'lock' sends no 'motor' to 'window'"));
  EXPECT_THAT(refusal("liftr -> window : motor;"), HasSubstr("did you mean 'lifter'?"));
  EXPECT_THAT(refusal("window -> lifter : height(41);"), HasSubstr("outside the range"));
  EXPECT_THAT(refusal("condition key after 2 s within 1 s;"), HasSubstr("no tick"));
}

}  // namespace
}  // namespace assay::test
