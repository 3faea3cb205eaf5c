#include <cmath>

#include "tests/support/program.h"

/// The queries that only solving answers, and the options that choose between solving and sampling.
namespace assay::test {
namespace {

class SolverQueries : public Program {
 protected:
  SolverQueries() {
    // From x, it gets to 4 before 0 with the chance x/4, and stops after x(4-x) steps on average.
    scratch.write(
        "ruin.prism",
        "dtmc module m x : [0..4] init 1; [go] x>0 & x<4 -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1); endmodule "
        "rewards \"steps\" [go] true : 1; endrewards");
    scratch.write("fork.prism",
                  "mdp module m s : [0..2]; [] s=0 -> 0.2 : (s'=1) + 0.8 : (s'=2); "
                  "[] s=0 -> 0.6 : (s'=1) + 0.4 : (s'=2); endmodule");
  }

  static std::string ask(const std::string& model, const std::string& property) {
    return "assay check " + model + ".prism --seed 1 --confidence 0.9999 --property '" + property + "' ";
  }
};

TEST_F(SolverQueries, HaveTheValuesOfTheGamblersRuin) {
  const std::vector<std::pair<const char*, double>> cases{
      {"R=? [ C ]", 3},
      {"R=? [ X (x=0 | (X true)) ]", 1.5},
      {"T=? [ F x=0 | x=4 {x=2} ]", 4},
      {"P=? [ F P>0.6 [ F x=4 ] ]", 1.0 / 3},
      {"P=? [ X x=2 || F x=0 ]", 0.5 * 0.5 / 0.75},
      {"filter(sum, P=? [ F x=4 ])", 2.5},
      {"filter(count, R>2 [ C ])", 3},
      {"filter(first, x, P>0.3 [ F x=4 ])", 2},
      {"filter(max, R=? [ C ]) - filter(avg, x, x>2) + x", 4 - 3.5 + 1},
      {"LRA=? [ x=4 ]", 0.25}};
  for (const auto& [property, truth] : cases) {
    SCOPED_TRACE(property);
    const Json result = results_of(ask("ruin", property) + "--method solve --epsilon 1e-6").at(0);
    EXPECT_NEAR(result["estimate"], truth, 1e-4);
  }
  EXPECT_EQ(results_of(ask("ruin", "filter(forall, P>0.4 [ F x=4 ] <=> x>=2)")).at(0)["verdict"], "holds");
}

TEST_F(SolverQueries, AConditionalProbabilityCanAlsoBeSampled) {
  expect_within(results_of(ask("ruin", "P=? [ X x=2 || F x=0 ]") + "--runs 1e4").at(0), 1.0 / 3);
}

TEST_F(SolverQueries, SolvingDoesNotGoWithAnOptionForSampling) {
  const std::string solve = ask("ruin", "P=? [ F x=4 ]") + "--method solve ";
  for (const std::string option : {"--runs", "--max-steps", "--lanes", "--scheduler", "--length", "--effort"})
    EXPECT_THAT(refusal_of(solve + option + " 2"),
                AllOf(HasSubstr(option + " is for sampling"), HasSubstr("--method solve")));
  EXPECT_GT(results_of(ask("ruin", "P=? [ F x=4 ]") + "--method sample").at(0)["runs"], 1000);
}

TEST_F(SolverQueries, AUniformSchedulerMakesAChain) {
  EXPECT_THAT(shell(ask("fork", "P=? [ F s=1 ]")).err, HasSubstr("--scheduler uniform"));
  for (const char* property : {"P=? [ F s=1 ]", "Pmax=? [ F s=1 ]"}) {
    for (const char* method : {"solve", "sample"})
      expect_within(results_of(ask("fork", property) + "--scheduler uniform --method " + method).at(0), 0.4);
  }
  scratch.write("c.toml",
                "[[job]]\nmodel = 'fork.prism'\nproperty = 'P>0.3 [ F s=1 ]'\nscheduler = 'uniform'\nmethod "
                "= 'solve'\n");
  EXPECT_EQ(shell("assay run c.toml").status, 0);
  EXPECT_THAT(refusal_of("assay check door.req --scheduler uniform"), HasSubstr("is for PRISM and JANI"));
}

TEST_F(SolverQueries, ARefusedPropertyHasItsOwnRow) {
  scratch.write("p.props", "\"good\": Pmax=? [ F s=1 ]\n\"game\": <<1>> Pmax=? [ F s=1 ]\n");
  const Finished both = shell("assay check fork.prism p.props --json");
  EXPECT_EQ(both.status, 2);
  expect_within(both.json()["results"].at(0), 0.6);
  EXPECT_THAT(both.json()["results"].at(1)["error"].get<std::string>(), HasSubstr("games"));
  expect_within(results_of("assay check fork.prism p.props --name good").at(0), 0.6);
}

TEST_F(SolverQueries, ASimulationLeavesThemOut) {
  const Finished run = shell("assay simulate ruin.prism --property 'R=? [ C ]; P=? [ F x=4 ]'");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("R=? [ C ] is left out"));
}

}  // namespace
}  // namespace assay::test
