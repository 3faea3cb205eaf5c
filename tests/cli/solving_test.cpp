// How `check` chooses between solving and sampling, and what becomes of a solved result.

#include <fmt/format.h>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class Solving : public Program {
 protected:
  Solving() {
    // From 1, it gets to N before 0 with the chance 1/N, and stops after N-1 steps on average.
    scratch.write("ruin.prism",
                  "dtmc const int N; module m x : [0..N] init 1;\n"
                  "[] x>0 & x<N -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1); endmodule rewards true : 1; endrewards");
    scratch.write("fork.prism",
                  "mdp module m s : [0..2]; [] s=0 -> 0.2 : (s'=1) + 0.8 : (s'=2); "
                  "[] s=0 -> 0.6 : (s'=1) + 0.4 : (s'=2); endmodule");
  }

  static std::string ruin(const std::string& property, const std::string& size = "4") {
    return fmt::format("assay check ruin.prism --seed 1 --const N={} --property '{}' ", size, property);
  }

  static void expect_solved(const Json& result, double truth, double half_width = 1e-6) {
    EXPECT_THAT(result["method"], testing::AnyOf("numerical", "partial-exploration")) << result;
    EXPECT_EQ(result["guarantee"], "exact");
    EXPECT_EQ(result["status"], "complete");
    EXPECT_LE(result["lower"], truth);
    EXPECT_GE(result["upper"], truth);
    EXPECT_LE(result["upper"].get<double>() - result["lower"].get<double>(), 2 * half_width) << result;
  }
};

TEST_F(Solving, APlainProbabilityStaysSampled) {
  for (const char* property : {"P=? [ F x=N ]", "P=? [ F<=5 x=N ]", "P>0.1 [ F x=N ]"}) {
    const Json chosen = results_of(ruin(property));
    EXPECT_GT(chosen[0]["runs"], 0) << property;
    EXPECT_NE(chosen[0]["method"], "numerical") << property;
    EXPECT_EQ(chosen, results_of(ruin(property) + "--method sample")) << property;
  }
}

TEST_F(Solving, AFineGoalIsSolved) {
  expect_solved(results_of(ruin("P=? [ F x=N ]") + "--epsilon 1e-5")[0], 0.25, 1e-5);
  expect_solved(results_of(ruin("P=? [ F x=N ]") + "--epsilon 1e-10")[0], 0.25, 1e-10);
}

TEST_F(Solving, AProbabilityBelowAllDoublesIsStillAnswered) {
  scratch.write("climb.prism",
                "dtmc module m x : [0..2000]; [] x<2000 -> 0.5 : (x'=x+1) + 0.5 : true; endmodule");
  expect_solved(results_of("assay check climb.prism --property 'P=? [ F<=2000 x=2000 ]' --method solve")[0],
                0, 1e-100);
}

TEST_F(Solving, AnOptimumIsSolved) {
  const Json results = results_of("assay check fork.prism --property 'Pmin=? [ F s=1 ]; Pmax=? [ F s=1 ]'");
  expect_solved(results[0], 0.2);
  expect_solved(results[1], 0.6);
  EXPECT_EQ(shell("assay check fork.prism --property 'P>0.3 [ F s=1 ]'").status, 1);
}

TEST_F(Solving, ARewardIsSolved) {
  expect_solved(results_of(ruin("R=? [ F x=0 | x=N ]"))[0], 3);
  EXPECT_EQ(results_of(ruin("R=? [ F x=0 ]"))[0]["lower"], "infinity");
}

TEST_F(Solving, AThresholdOfOneIsSolved) {
  const Json result = results_of(ruin("P>=1 [ F x=0 | x=N ]"))[0];
  expect_solved(result, 1, 0);
  EXPECT_EQ(result["verdict"], "holds");
  // No number of runs is likely to find this exception.
  scratch.write("rare.prism", "dtmc module m s : [0..2]; [] s=0 -> 1e-20 : (s'=2) + 1 : (s'=1); endmodule");
  EXPECT_EQ(shell("assay check rare.prism --property 'P>=1 [ F s=1 ]'").status, 1);
}

TEST_F(Solving, AnErrorInAReachableStateIsLocated) {
  scratch.write("over.prism",
                "mdp\nmodule m\n  x : [0..3];\n  [] true -> (x'=x+1);\n  [] x=0 -> true;\nendmodule\n");
  for (const char* method : {"", " --method solve"}) {
    const Finished finished =
        shell(std::string("assay check over.prism --property 'Pmax=? [ F x<0 ]'") + method);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr("over.prism:4:"), HasSubstr("x=3")));
  }
  expect_solved(results_of("assay check over.prism --property 'Pmax=? [ F x=3 ]'")[0], 1);
}

TEST_F(Solving, APropertyThatCannotBeSolvedHasItsOwnRow) {
  const Finished finished =
      shell(ruin("P=? [ F x=N ]; P=? [ G F x=N ]; R=? [ C<=2 ]") + "--method solve --horizon 9 --json");
  EXPECT_EQ(finished.status, 2);
  const Json results = finished.json()["results"];
  // The runs that end at 4 do so after 3, 5, 7 or 9 steps.
  expect_solved(results[0], 1.0 / 8 + 1.0 / 16 + 1.0 / 32 + 1.0 / 64);
  EXPECT_EQ(results[1]["status"], "error");
  EXPECT_THAT(results[1]["error"].get<std::string>(), HasSubstr("cannot be solved"));
  expect_solved(results[2], 2);
}

TEST_F(Solving, RanksAndAStopChangeNoBitOfASweep) {
  const std::string sweep = ruin("R=? [ F x=0 | x=N ]", "4000:50:7000") + "--threads 1 ";
  const Json expected = results_of(sweep + "--out alone.h5");
  ASSERT_EQ(expected.size(), 61);
  for (const Json& result : expected) expect_solved(result, result["constants"]["N"].get<double>() - 1, 0.01);
  EXPECT_EQ(results_of("ranks 3 " + sweep + "--out spread.h5"), expected);

  const Finished stopped = shell(sweep + "--out r.h5 --time-limit 0.03 --json");
  EXPECT_EQ(stopped.status, 3);
  EXPECT_EQ(stopped.json()["results"].back()["status"], "interrupted");
  EXPECT_EQ(results_of("ranks 2 assay resume r.h5"), expected);
}

// At p = 0.5 one branch has no chance, so the states of the point before do not fit that one, nor its states
// the next.
TEST_F(Solving, SharingStatesChangesNoBitOfASweep) {
  scratch.write("drift.prism",
                "dtmc const double p; module m x : [0..600] init 1; y : [0..1];\n"
                "[] x>0 & x<600 -> p : (x'=x+1) + 1-p : (x'=x-1); [] x=300 & p!=0.5 -> (y'=1); endmodule");
  const std::string check = "assay check drift.prism --method solve --property 'P=? [ F x=600 ]' --const p=";
  const Json swept = results_of(check + "0.25:0.125:0.75");
  ASSERT_EQ(swept.size(), 5);
  for (const Json& point : swept) {
    const double p = point["constants"]["p"];
    const double odds = (1 - p) / p;
    if (p >= 0.5) expect_solved(point, p == 0.5 ? 1.0 / 600 : 1 - odds);
    const Json alone = results_of(check + fmt::to_string(p))[0];
    for (const char* field : {"lower", "upper", "states"}) EXPECT_EQ(point[field], alone[field]) << p;
  }
}

TEST_F(Solving, AnEventTooRareForPlainRunsTurnsToTheRareMethods) {
  // The variable `path` only makes the states too many for the memory.
  scratch.write("uphill.prism",
                "dtmc module m x : [0..20] init 1; path : [0..999982]; [] x>0 & x<20 -> "
                "0.25 : (x'=x+1) & (path'=mod(2*path+1, 999983)) + 0.75 : (x'=x-1) & (path'=mod(2*path, "
                "999983)); endmodule");
  const std::string check =
      "assay check uphill.prism --property 'P=? [ F x=20 ]; P=? [ F x=2 ]' --relative --epsilon 0.1 --seed 1 "
      "--memory 64K ";
  const Json results = results_of(check);
  EXPECT_EQ(results[0]["guarantee"], "approximate");
  EXPECT_NEAR(results[0]["estimate"].get<double>() * (std::pow(3, 20) - 1) / 2, 1, 0.3);
  EXPECT_THAT(results[0]["not_solved_because"].get<std::string>(), HasSubstr("memory"));
  EXPECT_EQ(results[1]["guarantee"], "sound");
  EXPECT_EQ(results_of("ranks 3 " + check), results);
}

TEST_F(Solving, AnOptimumOverTheChoicesOfAScriptIsNotSolvedAsAChain) {
  scratch.write("free.req", "tick 1 s; input pushed : bool; initial mode Only {}");
  const Finished finished = shell("assay check free.req --property 'Pmax=? [ X pushed ]' --method solve");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("free choices"));
}

TEST_F(Solving, ADryRunTriesIt) {
  scratch.write("c.toml",
                "seed = 1\n[[job]]\nname = 'best'\nmodel = 'fork.prism'\nproperty = 'Pmax=? [ F s=1 ]'\n");
  const Json job = shell("assay run c.toml --dry-run --json").json()["jobs"].at(0);
  EXPECT_EQ(job["runs"], 0);
  EXPECT_TRUE(job["core_hours"].is_number());
}

TEST_F(Solving, EndsARelativeGoalWhoseValueIsZero) {
  const Finished finished = shell(
      "assay check fork.prism --property 'P=? [ F s=1 & s=2 ]' --scheduler uniform --relative --epsilon 0.1 "
      "--seed 1");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, Not(HasSubstr("never ends")));
}

TEST_F(Solving, WarnsOfARelativeGoalForAThresholdThatIsSampledFirst) {
  const std::string options = "--relative --epsilon 0.1";
  EXPECT_THAT(shell(ruin("P>0.1 [ F x=N ]") + options).err, HasSubstr("never ends"));
  EXPECT_THAT(shell(ruin("P=? [ F x=N ]; P>0.1 [ F x=N ]", "3:4") + options).err, HasSubstr("never ends"));
  EXPECT_THAT(shell(ruin("R>1 [ F x=0 | x=N ]") + options).err, Not(HasSubstr("never ends")));
}

TEST_F(Solving, DecidesATieByTheDecimalsThatWereWritten) {
  struct Case {
    const char *branches, *property, *verdict;
    const char* options = "--method solve";
  };
  const char* const coin = "0.5 : (s'=1) + 0.5 : (s'=3)";
  const char* const tenths = "0.1 : (s'=1) + 0.2 : (s'=2) + 0.7 : (s'=3)";
  const char* const rare = "0.9999 : (s'=3) + 1-0.9999 : (s'=1)";
  const char* const rarer = "0.99999999 : (s'=3) + 1-0.99999999 : (s'=1)";
  const char* const open = "const double p; P>=p [ F s=1 ]";
  const std::vector<Case> cases{
      {coin, "P>=0.5 [ F s=1 ]", "holds", "--seed 1"},
      {coin, "P>0.5 [ F s=1 ]", "violated"},
      {tenths, "P<=0.3 [ F s=1 | s=2 ]", "holds"},
      {tenths, "P>0.3 [ X s<3 ]", "violated"},
      {tenths, "P>=0.1+0.2 [ G s<3 ]", "holds"},
      {rare, "P>=0.0001 [ F s=1 ]", "holds"},
      {coin, "P>=0.50000000000000001 [ F s=1 ]", "undecided"},
      {coin, "P>=0.5+pow(0.1, 20) [ F s=1 ]", "undecided"},
      {"0.5-1e-20 : (s'=1) + 0.5+1e-20 : (s'=3)", "P>=0.5 [ F s=1 ]", "undecided"},
      {"0.5-pow(0.1, s+20) : (s'=1) + 0.5 : (s'=3)", "P>=0.5 [ F s=1 ]", "undecided"},
      {coin, "P>=0.5+pow(0.5, 2000) [ F s=1 ]", "undecided"},
      {coin, "P>=0.5+0.5^2000 [ F s=1 ]", "undecided"},
      {coin, "P>=0.5000000000000 [ F s=1 ]", "holds"},
      {coin, open, "undecided", "--method solve --const p=0.5000000000000001"},
      {coin, open, "undecided", "--method solve --const p=0.5+1e-9/1e5"},
      {coin, open, "holds", "--method solve --const p=5e-1"},
      {coin, open, "holds", "--method solve --const p=1/2"},
      {coin, open, "holds", "--method solve --const p=0.5:0.1:0.7"},
      {coin, open, "undecided", "--method solve --const p=0.5:1e-14:0.5"},
      {coin, "const double p; P>=0.5+p [ F s=1 ]", "undecided", "--method solve --const p=1e-200/1e200"},
      {"0.9999 : (s'=3) + 1-0.9999 : (s'=1) // ticket 123456789, pow, 0.1234567891\n", "P>=0.0001 [ F s=1 ]",
       "holds"},
      {rare, "P>=0.0001 [ F s=1 ]; P>=1e-12 [ F s=3 ]", "holds"},
      {rare, "P>=pow(0.01, 2) [ F s=1 ]", "undecided"},
      {rare, "P>=1 [ F P>=0.0001 [ X s=1 ] & s=0 ]", "undecided"},
      {rarer, "P<=1e-8 [ F s=1 ]", "undecided"},
      {rarer, "P<=1.0001e-8 [ F s=1 ]", "holds"},
      {rarer, "P>=0.9999999899 [ F s=3 ]", "holds"},
      {rarer, "P>0 [ F s=1 ]", "holds"},
      {rarer, "P>=1 [ F s=3 ]", "violated"},
      {rarer, "P>=0.9999999999999999 [ F s>0 ]", "holds"},
      {"1e-8 : (s'=1) + 0.99999999 : (s'=3)", "const double p; P>=p [ F s=1 ]", "undecided",
       "--method solve --const p=1-0.99999999"},
      {coin, "P>=0.5+1e-10 [ F s=1 ]", "violated"},
      {coin, "P>=0.4999999999 [ F s=1 ]", "holds"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(fmt::format("{}: {}", c.branches, c.property));
    scratch.write("tie.prism", fmt::format("dtmc module m s : [0..3]; [] s=0 -> {}; endmodule", c.branches));
    const Finished finished =
        shell(fmt::format("assay check tie.prism --property '{}' {} --json", c.property, c.options));
    EXPECT_EQ(finished.json()["results"].at(0)["verdict"], c.verdict);
  }
}

TEST_F(Solving, TheIntervalOfATieContainsTheExactValue) {
  scratch.write("tie.prism",
                "dtmc module m s : [0..2]; [] s=0 -> 0.9999 : (s'=2) + 1-0.9999 : (s'=1); endmodule");
  expect_solved(results_of("assay check tie.prism --method solve --property 'P>=0.0001 [ F s=1 ]'").at(0),
                0.0001);
}

TEST_F(Solving, DecidesATieOfAJaniModelOnlyIfItsNumbersCanBeRecovered) {
  const auto verdict = [&](const std::string& heads, const std::string& setting = "0") {
    scratch.write("tie.jani",
                  R"({"jani-version": 1, "name": "coin", "type": "dtmc", "comment": "0.123456789 pow",
      "constants": [{"name": "p", "type": "real"}],
      "variables": [{"name": "heads", "type": "bool", "initial-value": false}],
      "system": {"elements": [{"automaton": "coin"}]},
      "automata": [{"name": "coin", "locations": [{"name": "air"}, {"name": "floor"}], "initial-locations": ["air"],
        "edges": [{"location": "air", "destinations": [{"location": "floor", "probability": {"exp": 0.5}},
          {"location": "floor", "assignments": [{"ref": "heads", "value": true}],
           "probability": {"exp": )" +
                      heads + "}}]}]}]}");
    return shell("assay check tie.jani --method solve --json --property 'P>=0.5 [ F heads ]' --const p=" +
                 setting)
        .json()["results"]
        .at(0)["verdict"]
        .get<std::string>();
  };
  const auto half_minus = [](const std::string& amount) {
    return R"({"op": "-", "left": 0.5, "right": )" + amount + "}";
  };
  EXPECT_EQ(verdict("0.5"), "holds");
  EXPECT_EQ(verdict(R"("p")", "1/2"), "holds");
  EXPECT_EQ(verdict(R"("p")", "0.5-1e-9/1e7"), "undecided");
  EXPECT_EQ(verdict("0.49999999999999999"), "undecided");
  EXPECT_EQ(verdict(half_minus("1e-400")), "undecided");
  EXPECT_EQ(verdict(half_minus(R"({"op": "pow", "left": 0.5, "right": 2000})")), "undecided");
}

// A fair walk surely returns. Those that have not yet returned get fewer ever more slowly, so no end is in
// sight.
TEST_F(Solving, AStopGivesTheBoundsSoFar) {
  scratch.write("walk.prism",
                "dtmc module m x : int init 1; steps : int; "
                "[] x>0 -> 0.5 : (x'=x+1) & (steps'=steps+1) + 0.5 : (x'=x-1) & (steps'=steps+1); endmodule");
  const Finished stopped = shell(
      "assay check walk.prism --property 'P=? [ F<=1000000 x=0 ]' --method solve --epsilon 1e-9 --out r.h5 "
      "--json 2>log &\n"
      "for i in {1..1000}; do grep -q 'so far .0.[5-9]' log && break; sleep 0.05; done; kill $!; wait $!");
  EXPECT_EQ(stopped.status, 3);
  const Json result = stopped.json()["results"][0];
  EXPECT_EQ(result["status"], "interrupted");
  // After 2n steps, about 1/sqrt(pi n) of the runs have not returned.
  EXPECT_GT(result["lower"], 0.5) << result;
  EXPECT_LT(result["lower"], 0.9993);
  EXPECT_GT(result["upper"], 0.9992);
  EXPECT_EQ(shell("assay status r.h5 --json").json()["results"][0]["lower"], result["lower"]);
}

TEST_F(Solving, ATighterGoalSolvesAgain) {
  // The chance of an even number of rounds before the end is a geometric series, and the rounds have no
  // limit.
  scratch.write(
      "rounds.prism",
      "dtmc module m n : int; done : bool; [] !done -> 0.99 : (n'=n+1) + 0.01 : (done'=true); endmodule");
  const std::string check =
      "assay check rounds.prism --property 'P=? [ F<=1000000 done & mod(n, 2)=0 ]' --method solve ";
  const double truth = 0.01 / (1 - 0.99 * 0.99);
  expect_solved(results_of(check + "--out r.h5")[0], truth, 0.01);
  expect_solved(results_of("assay resume r.h5 --epsilon 1e-10")[0], truth, 1e-10);
  EXPECT_THAT(refusal_of("assay resume r.h5 --epsilon 0.1"), HasSubstr("would not extend"));
}

TEST_F(Solving, AResultIsStoredAndReportedInEveryFormat) {
  const Finished text = shell(ruin("R=? [ F x=0 | x=N ]; filter(print, P=? [ F x=N ])") + "--out r.h5");
  EXPECT_THAT(text.out, AllOf(HasSubstr("exact"), HasSubstr("numerical"), HasSubstr("x=3    0.75")));
  const Json results = results_of("assay status r.h5");
  expect_solved(results[0], 3);
  EXPECT_EQ(results[0]["states"], 5);
  EXPECT_EQ(results[1]["values"].size(), 4);
  EXPECT_THAT(shell("assay status r.h5").out, HasSubstr("numerical"));

  const Finished stored = shell(
      R"(/usr/bin/python3 -c 'import h5py; r = h5py.File("r.h5")["results"]
print([float(r["lower"][0]), float(r["upper"][0]), int(r["states"][0])])')");
  EXPECT_EQ(stored.json(), Json::array({results[0]["lower"], results[0]["upper"], 5}));
  const std::string bounds =
      fmt::format(",{},{},", results[0]["lower"].get<double>(), results[0]["upper"].get<double>());
  EXPECT_THAT(shell("assay report r.h5 --csv").out,
              AllOf(HasSubstr(bounds), HasSubstr(",exact,"), testing::ContainsRegex(",numerical,,,,0?,5,")));
  EXPECT_EQ(shell("assay report r.h5 --html").status, 0);
  EXPECT_THAT(scratch.read("r.html"), AllOf(HasSubstr("<td>numerical<td>5"), HasSubstr("0.75")));
}

TEST_F(Solving, ACampaignThatWasSampledContinuesUnderThePlainCommand) {
  const std::string check = ruin("R=? [ C<=9 ]; R=? [ F x=0 | x=N ]") + "--out r.h5 ";
  const Json sampled = results_of(check + "--method sample");
  EXPECT_GT(sampled[1]["runs"], 0);
  EXPECT_EQ(results_of(check), sampled);
  EXPECT_THAT(refusal_of(check + "--method solve"), HasSubstr("--force"));
  expect_solved(results_of(check + "--method solve --force")[1], 3);
}

}  // namespace
}  // namespace assay::test
