#include "tests/support/program.h"

namespace assay::test {
namespace {

/// A check states no more than its runs guarantee, and says what they rest on.
class Guarantees : public Program {
 protected:
  Guarantees() {
    // Its long-run share of "up" is 0, but no run of a usual length shows that.
    scratch.write(
        "wear.prism",
        "ctmc module m s : [0..2]; [] s=0 -> 1 : (s'=1) + 1e-9 : (s'=2); [] s=1 -> 1000 : (s'=0); endmodule\n"
        "label \"up\" = s=0;");
    // The importance x never sees the jump, which has a chance of 1e-5. The climb has one of 1e-8.
    scratch.write("shortcut.prism",
                  "dtmc module m x : [-1..8] init 0; started : bool; jumps : [0..2];\n"
                  "[] !started -> (started'=true);\n"
                  "[] started & x>=0 & x<8 -> 0.1 : (x'=x+1) + 0.9 : (x'=-1);\n"
                  "[] x=-1 & jumps=0 -> 1e-5 : (jumps'=2) + 1-1e-5 : (jumps'=1); endmodule");
    scratch.write("far.prism",
                  "dtmc module m n : [0..40]; [] n<40 -> 0.5 : (n'=n+1) + 0.5 : (n'=0); endmodule rewards "
                  "true : 1; endrewards");
  }

  Finished run(const std::string& arguments) const {
    return shell("assay check --seed 1 --effort 0.05 --json " + arguments);
  }
  std::string cell(const std::string& dataset) const {
    return shell(R"(/usr/bin/python3 -c 'import h5py; print(h5py.File("r.h5")[")" + dataset + R"("][0])')")
        .out;
  }
};

TEST_F(Guarantees, AnApproximateIntervalOnlyLeans) {
  for (const auto& [claim, side] : {std::pair{R"(S>=0.99 [ "up" ])", "holds"},
                                    {R"(S<0.5 [ "up" ])", "violated"},
                                    {R"(S=? [ "up" ] > 0.99)", "holds"},
                                    {R"(!S>=0.99 [ "up" ] | P>0.9 [ X s=0 ])", "violated"}}) {
    const Finished finished = run(std::string("wear.prism --force --out r.h5 --property '") + claim + "'");
    const Json result = finished.json()["results"][0];
    EXPECT_EQ(result["verdict"], "undecided") << claim;
    EXPECT_EQ(result["leaning"], side) << claim;
    EXPECT_EQ(finished.status, 3) << claim;
  }
  EXPECT_THAT(shell("assay status r.h5").out, HasSubstr("undecided (leans to violated)"));
  EXPECT_THAT(shell("assay report r.h5 --csv").out, AllOf(HasSubstr(",leaning"), HasSubstr(",violated,")));
  EXPECT_THAT(shell("assay report r.h5 --html -").out, HasSubstr("leans to violated"));
  EXPECT_THAT(cell("results/leaning"), HasSubstr("violated"));
}

TEST_F(Guarantees, ASoundTermStillDecidesAnExpression) {
  const Finished finished = run(R"(wear.prism --property 'S>=0.99 [ "up" ] | P>0.9 [ X s=1 ]')");
  EXPECT_EQ(finished.json()["results"][0]["verdict"], "holds");
  EXPECT_EQ(finished.status, 0);
}

TEST_F(Guarantees, TheSoundLowerBoundOfARareEventRefutesAThreshold) {
  const Finished finished = run("shortcut.prism --rare --property 'P<=1e-10 [ F x=8 ]'");
  EXPECT_EQ(finished.json()["results"][0]["verdict"], "violated");
  EXPECT_GT(finished.json()["results"][0]["plain_runs"]["runs"], 0);
}

TEST_F(Guarantees, PlainRunsOverruleAMethodThatMissesAWay) {
  int overruled = 0;
  for (const std::string seed : {"2", "3"}) {
    const Json result = shell(
                            "assay check shortcut.prism --importance x --effort 0.05 --runs 128 --json "
                            "--property 'P=? [ F x=8 | jumps=2 ]' --seed " +
                            seed)
                            .json()["results"][0];
    EXPECT_LE(result["lower"], 1e-5) << result;
    EXPECT_GE(result["upper"], 1e-5) << result;
    overruled += result["warnings"].dump().find("plain runs") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(overruled, 0);
}

TEST_F(Guarantees, UndecidedRunsThatDominateLeaveNoEstimate) {
  for (const std::string property :
       {"R=? [ F n=40 ]", "P=? [ F n=40 ]", "P=? [ F n=9 ]", "2 * R=? [ F n=40 ]"}) {
    const Finished finished = run("far.prism --runs 1000 --max-steps 200 --property '" + property + "'");
    EXPECT_EQ(finished.json()["results"][0]["estimate"], nullptr) << property;
    EXPECT_EQ(finished.status, 3) << property;
  }
  const Finished few = run("far.prism --runs 1000 --max-steps 50 --property 'P=? [ F n=3 ]'");
  EXPECT_GT(few.json()["results"][0]["undecided"], 0);
  EXPECT_GT(few.json()["results"][0]["estimate"], 0.95);
  EXPECT_EQ(few.status, 0);
}

TEST_F(Guarantees, EveryFormOfAnImplicationHasATrigger) {
  scratch.write("m.req",
                "input u : bool ~ bernoulli(0.5); var n : int in [0, 3]; initial mode M { every tick { n = u "
                "? 1 : 0; } }");
  const auto triggered = [&](const std::string& arguments) {
    return run("--horizon 30 --runs 20 " + arguments).json()["results"][0]["triggered"];
  };
  for (const std::string sentence :
       {"always n == 3 -> u", "always !(n == 3) || u", "always n != 3 || u", "never n == 3 && !u",
        "always u -> n == 0 -> false", "after 2 s, always (n == 3 -> u) && (n == 2 -> !u)"})
    EXPECT_EQ(triggered("m.req --property 'requirement r: " + sentence + ";'"), 0) << sentence;
  EXPECT_EQ(triggered("m.req --property 'requirement r: always (n == 3 -> u) && (n == 1 -> u);'"), 20);
  EXPECT_EQ(triggered("m.req --property 'requirement r: never u && n == 3;'"), nullptr);
  EXPECT_EQ(triggered("m.req --property 'G (n != 3 || (F<=2 u))'"), 0);
  EXPECT_EQ(triggered("m.req --property 'G (n != 1 || u)'"), 20);
  EXPECT_EQ(triggered("m.req --property '!(F (n == 3 && !u))'"), 0);
  EXPECT_EQ(triggered("far.prism --property 'P=? [ G (n=35 => X n=0) ]'"), 0);
}

TEST_F(Guarantees, SplittingCountsNoTriggers) {
  run("shortcut.prism --method splitting --runs 4 --out r.h5 --property 'P=? [ G<=20 (x>0 => x<8) ]'");
  EXPECT_THAT(cell("results/method"), HasSubstr("splitting"));
  EXPECT_EQ(cell("results/triggered"), "-1\n");
}

TEST_F(Guarantees, AssumedDistributionsAreNamed) {
  scratch.write("m.req",
                "input speed : int[2] in [0, 9]; input given : bool ~ bernoulli(0.5); var level : double in "
                "[1, 2] = any;\n"
                "initial mode S { to A; to B; } mode A { weight 1 to S; weight 2 to B; } mode B {}");
  const Json assumed =
      run("m.req --out r.h5 --property 'F<=3 speed[0] == 1'").json()["results"][0]["assumed_distributions"];
  EXPECT_THAT(assumed, testing::UnorderedElementsAre(
                           Json{{"of", "input speed"}, {"distribution", "uniform over [0, 9]"}},
                           Json{{"of", "initial value of level"}, {"distribution", "uniform over [1, 2]"}},
                           Json{{"of", "transitions at m.req:2:18"},
                                {"distribution", "uniform over the enabled ones of equal priority"}}));
  for (const std::string form : {"status r.h5", "report r.h5 --csv", "report r.h5 --html -"})
    EXPECT_THAT(shell("assay " + form).out, HasSubstr("input speed: uniform over [0, 9]")) << form;
  EXPECT_THAT(cell("assumed_distributions/distribution"), HasSubstr("uniform"));
  EXPECT_EQ(
      run("m.req --property 'Pmax=? [ F<=3 speed[0] == 1 ]'").json()["results"][0]["assumed_distributions"],
      Json::array());
}

TEST_F(Guarantees, CheckAndRunCountOneFamily) {
  const std::string quotient = "P=? [ X n=0 ] / P=? [ X n=1 ]";
  scratch.write("c.toml", "family_wise = true\n[[job]]\nname = 'j'\nmodel = 'far.prism'\nproperty = ['" +
                              quotient + "']\n");
  EXPECT_EQ(run("far.prism --family-wise --property '" + quotient + "'").json()["results"][0]["family_size"],
            2);
  EXPECT_EQ(shell("assay run c.toml --json").json()["jobs"][0]["results"][0]["family_size"], 2);
}

TEST_F(Guarantees, AnEpsilonExtendsACampaignIfItDoesSoForAnyResult) {
  const std::string reward = " --property 'R=? [ F n=2 ]'";
  const std::string probability = " --property 'P=? [ X n=1 ]'";
  const auto status_of_resume = [&](const std::string& properties) {
    run("far.prism --runs 1e12 --time-limit 10ms --force --out r.h5" + properties);
    return shell("assay resume r.h5 --epsilon 0.1").status;
  };
  EXPECT_EQ(status_of_resume(reward + probability), status_of_resume(probability + reward));
  EXPECT_EQ(status_of_resume(probability), 2);
}

TEST_F(Guarantees, AFilterThatIsStoppedAtOnceHasBoundsOverAllInitialStates) {
  scratch.write("many.prism",
                "dtmc module m x : [0..4000]; y : [0..3]; [] y<3 -> 0.5 : (y'=y+1) + 0.5 : true; endmodule "
                "init y=0 endinit");
  const Finished finished =
      run(R"(many.prism --epsilon 1e-3 --pause-at 1 --property 'filter(min, P=? [ F<=5 y=3 ], "init")')");
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.json()["results"][0]["lower"], 0);
  EXPECT_GE(finished.json()["results"][0]["upper"], 0.5);
}

}  // namespace
}  // namespace assay::test
