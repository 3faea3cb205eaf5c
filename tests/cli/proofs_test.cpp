// What verify, argue and lint say of floating point and of empty truths, as a user sees it.

#include <filesystem>

#include "tests/support/program.h"

namespace assay::test {
namespace {

/// The result files were made by the release of format 1, with the commands that `assay status` shows.
class Proofs : public Program {
 protected:
  Proofs() { std::filesystem::copy(source_path("tests/cli/samples/proofs"), scratch.path()); }

  Json json_of(const std::string& command) const { return shell("assay " + command + " --json").json(); }
  Json argue(const std::string& claims, const std::string& options = "") const {
    scratch.write("a.argument.toml", "root = 'root'\nmodel = 'narrow.req'\n[claim.root]\n" + claims);
    return json_of("argue a.argument.toml --seed 1 " + options);
  }
};

TEST_F(Proofs, ExactRealsAreUsedOnlyWhenAskedFor) {
  EXPECT_EQ(json_of("verify narrow.req --name same")["results"][0]["verdict"], "violated");
  const Json exact = results_of("assay verify narrow.req --name same --arithmetic real")[0];
  EXPECT_EQ(exact["verdict"], "holds");
  EXPECT_EQ(exact["reals_for_floats"], true);
  EXPECT_THAT(refusal_of("assay verify narrow.req --arithmetic exact"), HasSubstr("float or real"));

  const std::string claim = "assert = ['G y == u']\nby = 'induction'\ninvariant = 'y == u'";
  EXPECT_EQ(argue(claim)["verdict"], "unproven");
  const Json argument = argue(claim, "--arithmetic real");
  EXPECT_EQ(argument["verdict"], "valid");
  EXPECT_EQ(argument["rests_on"][0]["kind"], "approximation");
}

TEST_F(Proofs, ACounterexampleWithAnInputThatNoDrawGivesIsSimulatedAgain) {
  scratch.write("fine.req",
                "input u : double in [-1, 1]; var y : double; initial mode M { every tick { if (u != 0) y = "
                "1 / u; } }");
  EXPECT_EQ(shell("assay verify fine.req --csv run.csv").status, 1);
  EXPECT_THAT(shell("assay simulate fine.req --inputs run.csv").err, HasSubstr("fault"));
}

TEST_F(Proofs, CasesMustCoverWhatRoundingMakes) {
  // In doubles 0.1 * 3 is above 0.3, so k = 1 is in neither case.
  scratch.write("tenths.req", "var k : int in [0, 10] = any; var x : double = k / 10.0; initial mode M {}");
  const Json root =
      argue("model = 'tenths.req'\nassert = ['G k != 1']\nby = 'split'\ncases = ['x * 3 <= 0.3', 'x > 0.1']")
          ["claims"][0];
  EXPECT_THAT(root["reason"].get<std::string>(), AllOf(HasSubstr("leave a gap"), HasSubstr("k=1 ")));
}

TEST_F(Proofs, LintAndCodegenSeeAnOverlapThatRoundingMakes) {
  // The doubles just under 0.5 round to the float 0.5.
  scratch.write("both.req",
                "input u : double in [0, 1]; var y : float; mode High { to Idle; } mode Low { to Idle; }"
                "initial mode Idle { every tick { y = u; } to High when y >= 0.5; to Low when u < 0.5; }");
  EXPECT_EQ(json_of("lint both.req")["findings"][0]["kind"], "overlapping-transitions");
  EXPECT_EQ(shell("assay codegen both.req").status, 2);
}

TEST_F(Proofs, AJustifiedClaimIsStillTried) {
  const std::string trusted = "by = 'fact'\njustification = 'The supplier says so.'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"assert = ['G n < 200']", "invalid"},
      {"assert = ['G y < 0.999']", "invalid"},
      {"assert = ['P>=0.9 [ X y < 0.5 ]']", "invalid"},
      {"cover = ['F n < 0']", "unproven"},
      {"assume = ['G n < 200']\nassert = ['G n < 300']", "unproven"},
      {"assert = ['G n <= 1000', 'P>=0.4 [ X y < 0.5 ]']\ncover = ['F n == 7']", "valid"}};
  for (const auto& [claim, verdict] : cases) EXPECT_EQ(argue(trusted + claim)["verdict"], verdict) << claim;
}

TEST_F(Proofs, VerifyWarnsOfATriggerThatCannotOccur) {
  const Finished finished = shell("assay verify narrow.req --property 'G (y > 2 -> n == 0)' --json");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.json()["results"][0]["triggered"], false);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("warning"), HasSubstr("y > 2")));
}

TEST_F(Proofs, AStoredProofWithExactRealsIsOutdatedAndRedone) {
  const Json stored = json_of("status format-1-reals.h5");
  EXPECT_THAT(stored["outdated"], testing::ElementsAre("same: exact reals stood in for floating point"));
  const Json resumed = json_of("resume format-1-reals.h5")["results"];
  EXPECT_EQ(resumed[0]["verdict"], "violated");
  EXPECT_EQ(resumed[1], stored["results"][1]);
}

TEST_F(Proofs, AStoredClaimOnTrustIsTriedWhenItIsResumed) {
  EXPECT_THAT(json_of("status format-1-trusted.h5")["outdated"],
              testing::Contains("root: a claim that is taken on trust was not tried"));
  EXPECT_EQ(json_of("resume format-1-trusted.h5")["verdict"], "invalid");
}

}  // namespace
}  // namespace assay::test
