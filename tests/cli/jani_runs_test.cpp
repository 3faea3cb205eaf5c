// How the commands that search runs, such as `verify` and `lint`, read JANI models.

#include "tests/cli/jani_fixture.h"

namespace assay::test::jani {
namespace {

class JaniRuns : public Jani {
 protected:
  using Words = std::vector<std::string>;

  void add_property(const char* name, const Json& body, const char* filter = "values") {
    model["properties"].push_back(
        {{"name", name},
         {"expression",
          {{"op", "filter"}, {"fun", filter}, {"states", {{"op", "initial"}}}, {"values", body}}}});
  }

  Finished run(const std::string& arguments) {
    scratch.write("m.jani", model.dump(1));
    return shell("assay " + arguments);
  }

  /// Returns one field of each result or finding.
  static Words column(const Finished& finished, const char* list, const char* field) {
    EXPECT_LE(finished.status, 1) << finished.err;
    const Json all = finished.json();
    Words words;
    for (const Json& row : all.at(list)) words.push_back(row.at(field));
    return words;
  }

  Words verdicts(const std::string& options) {
    return column(run("verify m.jani --json " + options), "results", "verdict");
  }

  void expect_that_counterexample_replays(const std::string& property) {
    const Json found = run("verify m.jani --json --csv run.csv --force --property '" + property + "'").json();
    const Json& trace = found.at("results").at(0).at("trace");
    const Finished again = shell("assay simulate m.jani --json --inputs run.csv");
    ASSERT_EQ(again.status, 0) << again.err;
    ASSERT_FALSE(trace.empty());
    for (std::size_t step = 0; step < trace.size(); ++step)
      EXPECT_EQ(again.json()["trace"][step]["state"], trace[step]);
  }
};

TEST_F(JaniRuns, AreThoseOfThePrismTwin) {
  scratch.write(
      "m.prism",
      "mdp const int spare = 1;\n"
      "module p x : [0..3]; [go] x < 3 -> 0.5 : (x' = x + 1) + 0.5 : (x' = 0); [] x > 3 -> true; endmodule\n"
      "module q y : [0..1]; [go] true -> (y' = 1 - y); [] y = 1 & x = 0 -> (y' = 0); endmodule");
  describe(
      "mdp", {variable("x", up_to(3), 0), variable("y", up_to(1), 0)},
      {automaton("p", {edge({to("a", {set("x", op("+", "x", 1))}, 0.5), to("a", {set("x", 0)}, 0.5)},
                            {{"action", "go"}, {"guard", written(op("<", "x", 3))}}),
                       edge({to("a")}, when(op(">", "x", 3)))}),
       automaton("q", {edge({to("a", {set("y", op("-", 1, "y"))})}, go),
                       edge({to("a", {set("y", 0)})}, when(op("∧", op("=", "y", 1), op("=", "x", 0))))})});
  model["constants"] = {{{"name", "spare"}, {"type", "int"}, {"value", 1}}};
  model["system"]["syncs"] = {{{"synchronise", Json::array({"go", "go"})}}};
  for (const std::string options : {"", "--property 'G x + y <= 4; F x = 3; E [ F x = 3 & y = 0 ]'",
                                    "--property 'F x >= 2' --assume 'G (x = 1 => X x > 0)'"}) {
    const Json ours = run("verify m.jani --json " + options).json().at("results");
    const Json twins = shell("assay verify m.prism --json " + options).json().at("results");
    ASSERT_EQ(ours.size(), twins.size());
    for (std::size_t i = 0; i < ours.size(); ++i) {
      EXPECT_EQ(ours[i].at("verdict"), twins[i].at("verdict")) << options;
      EXPECT_EQ(ours[i].at("trace").size(), twins[i].at("trace").size()) << options;
    }
  }
  const Finished findings = run("lint m.jani --json");
  EXPECT_THAT(column(findings, "findings", "kind"),
              testing::UnorderedElementsAre("unused", "deadlock", "dead-transition"));
  EXPECT_THAT(
      column(findings, "findings", "message"),
      testing::UnorderedElementsAreArray(column(shell("assay lint m.prism --json"), "findings", "message")));
  EXPECT_THAT(column(findings, "findings", "location"), testing::Each(testing::StartsWith("m.jani:")));
}

TEST_F(JaniRuns, OnlyThresholdsThatSpeakOfAllOrSomeRunsAreVerified) {
  // A coin is tossed until it shows heads: that is almost sure, but not sure.
  describe("dtmc", {variable("heads", "bool", false)},
           {automaton("p", {edge({to("b", {set("heads", true)}, 0.5), to("a", {}, 0.5)})})});
  add_property("can", op(">", eventually("heads"), 0));
  add_property("never", op("≥", 0, eventually("heads")));
  add_property("almost_surely", op("≥", eventually("heads"), 1));
  add_property("surely", unary("∀", unary("F", "heads")));
  add_property("by_step_3", op("=", eventually("heads", {{"step-bounds", {{"upper", 3}}}}), 1));
  add_property("stays", op("≥", unary("Pmin", unary("G", op("⇒", "heads", unary("G", "heads")))), 1));
  add_property("may_end", op("<", unary("Pmin", unary("G", unary("¬", "heads"))), 1));
  add_property("number", eventually("heads"));
  EXPECT_EQ(verdicts(""), (Words{"holds", "violated", "violated", "violated", "holds", "holds"}));
  EXPECT_THAT(run("verify m.jani --name almost_surely").err, HasSubstr("although some runs violate it"));
  model["type"] = "mdp";
  add_property("always_can", op(">", unary("Pmin", unary("F", "heads")), 0));
  EXPECT_THAT(run("verify m.jani --name always_can").err, HasSubstr("depends on the best scheduler"));
}

TEST_F(JaniRuns, ImmediateEdgesPreEmptThoseWithARate) {
  const Json rate = written(2);
  describe(
      "ma", {variable("x", up_to(9), 0)},
      {automaton("p", {edge({to("a", {set("x", 1)})}, when(op("=", "x", 0))),
                       edge({to("a", {set("x", 2)})}, when(op("=", "x", 0))),
                       edge({to("a", {set("x", 9)})}, {{"rate", rate}, {"guard", written(op("=", "x", 0))}}),
                       edge({to("a", {set("x", op("+", "x", 2))})},
                            {{"rate", rate}, {"guard", written(op("<", "x", 3))}})})});
  EXPECT_EQ(verdicts("--property 'G x < 9; F x >= 3; G x != 4'"), (Words{"holds", "holds", "violated"}));
  expect_that_counterexample_replays("G x != 3");
  expect_that_counterexample_replays("G x != 4");
  EXPECT_THAT(column(run("lint m.jani --json"), "findings", "kind"),
              testing::UnorderedElementsAre("deadlock", "dead-transition"));
}

TEST_F(JaniRuns, ASampleTakesEachValueThatItsDistributionAllows) {
  // The second sample is at most the first. Forty successes have probability 1e-400, which underflows.
  describe("dtmc", {variable("x", up_to(3), 0), variable("y", up_to(3), 0), variable("n", up_to(40), 0)},
           {automaton("p", {edge({to("b", {set("x", sample("DiscreteUniform", {1, 3})),
                                           set("y", sample("DiscreteUniform", {1, "x"}), 1),
                                           set("n", sample("Binomial", {1e-10, 40}))})})})});
  const Json everything = run("verify m.jani --json --property 'G y <= x'").json().at("results").at(0);
  EXPECT_EQ(everything["verdict"], "holds");
  EXPECT_EQ(everything["states"], 1 + (1 + 2 + 3) * 41);
  expect_that_counterexample_replays("G !(x = 3 & y = 2 & n = 40)");

  describe("dtmc", {variable("x", up_to(2), 0), variable("hit", up_to(1), 0)},
           {automaton("p", {edge({to("a", {set("hit", sample("Bernoulli", {op("/", "x", 2)})),
                                           set("x", op("%", op("+", "x", 1), 3))})})})});
  EXPECT_EQ(verdicts("--property 'G (x = 1 => hit = 0); G (x = 2 => hit = 0); G (x = 2 => X hit = 1)'"),
            (Words{"holds", "violated", "holds"}));

  describe("dtmc", {variable("x", "real", 0)},
           {automaton("p", {edge({to("b", {set("x", sample("Normal", {0, 1}))})})})});
  EXPECT_THAT(run("verify m.jani --property 'G x < 100'").err,
              HasSubstr("'Normal' may give infinitely many values"));
}

TEST_F(JaniRuns, StartInEveryInitialState) {
  // Of the 16 pairs, the 7 with x + y = 3 or y = 0 are initial. Only x = 3 leads to b.
  describe(
      "dtmc", {{{"name", "x"}, {"type", up_to(3)}}, {{"name", "y"}, {"type", up_to(3)}}},
      {automaton("p", {edge({to("b")}, when(op("=", "x", 3))), edge({to("a")}, when(op("<", "x", 3)))})});
  model["restrict-initial"] = written(op("∨", op("=", op("+", "x", "y"), 3), op("=", "y", 0)));
  EXPECT_EQ(run(R"(verify m.jani --json --property 'G ("p.a" => "init")')").json()["results"][0]["states"],
            7 + 1);
  expect_that_counterexample_replays("G !(x = 2 & y = 1)");
  EXPECT_THAT(column(run("lint m.jani --json"), "findings", "kind"), testing::ElementsAre("deadlock"));
  const Json can_end = op(">", eventually({{"op", "deadlock"}}), 0);
  add_property("from_some", can_end, "∃");
  add_property("from_each", can_end, "∀");
  EXPECT_EQ(verdicts(""), Words{"holds"});
  EXPECT_EQ(verdicts("--const init=5:6"), (Words{"violated", "holds"}));
}

TEST_F(JaniRuns, FormulasNameArraysLocationsAndTransientVariables) {
  // At index 0 the message becomes N, and at index 1 it is stored in a[own].
  Json sender =
      automaton("p", {edge({to("b", {set("message", "N"), set(element("a", "own"), "message", 1)})})});
  sender["variables"] = Json::array({variable("own", up_to(1), 1)});
  sender["locations"][1]["transient-values"] = {{{"ref", "sent"}, {"value", true}}};
  describe("dtmc",
           {variable("a", {{"kind", "array"}, {"base", up_to(5)}}, {{"op", "av"}, {"elements", {0, 0}}}),
            variable("message", "int", 0, true), variable("sent", "bool", false, true)},
           {sender});
  model["constants"] = {{{"name", "N"}, {"type", "int"}}};
  EXPECT_EQ(
      verdicts(
          R"(--const N=4 --property 'G (sent <=> "p.b"); X ("a[1]" = N & "a[0]" = 0 & message = 0); G "p.own" != own')"),
      (Words{"holds", "holds", "violated"}));
  const Finished overflow = run("verify m.jani --const N=6");
  EXPECT_EQ(overflow.status, 2);
  EXPECT_THAT(overflow.out + overflow.err, HasSubstr("sets 'a[1]' to 6"));
  EXPECT_THAT(column(run("lint m.jani --json --const N=6"), "findings", "kind"), testing::Contains("range"));
}

TEST_F(JaniRuns, AnArgumentProvesFormulasAndSamplesProbabilities) {
  describe("dtmc", {{{"name", "x"}, {"type", up_to(3)}}, variable("n", up_to(2), 0)},
           {automaton("p", {edge({to("b", {set("n", sample("Binomial", {0.5, 2}))})})})});
  add_property("small", op("≤", eventually(op(">", op("+", "x", "n"), 5)), 0));
  const auto status_of = [&](const std::string& claim) {
    scratch.write("m.argument.toml", "root = 'c'\nmodel = 'm.jani'\n[claim.c]\n" + claim);
    return run("argue m.argument.toml --seed 1").status;
  };
  EXPECT_EQ(status_of("assert = ['small']\nby = 'split'\ncases = ['x < 2', 'x >= 2']"), 0);
  EXPECT_EQ(status_of("by = 'check'\nassert = ['G x + n < 5']"), 1);
  // Two tosses give one head with probability 1/2.
  EXPECT_EQ(
      status_of("by = 'smc'\nconst = 'init=0'\nassert = ['P>=0.45 [ X n = 1 ]', 'P<=0.55 [ X n = 1 ]']"), 0);
  EXPECT_EQ(status_of("by = 'smc'\nassert = ['P>=0.45 [ X n = 1 ]']"), 2);
}

}  // namespace
}  // namespace assay::test::jani
