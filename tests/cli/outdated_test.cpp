#include <filesystem>

#include "tests/support/program.h"

namespace assay::test {
namespace {

/// The samples were made by the release of format 1, with the commands that `assay status` shows for them.
class Outdated : public Program {
 protected:
  Outdated() { std::filesystem::copy(source_path("tests/cli/samples/outdated"), scratch.path()); }

  Json json_of(const std::string& command) const { return shell("assay " + command + " --json").json(); }

  /// Format 1 did not watch the trigger of `kept`, and that is no reason to make its runs again.
  void expect_like_a_new_campaign(const std::string& file, const std::string& runs) const {
    const Finished resumed = shell("assay resume " + file + " --json");
    EXPECT_THAT(resumed.err, HasSubstr("outdated, and so worked out again: answered"));
    Json fresh = json_of("check lamp.req --horizon 10 --seed 1 --runs " + runs)["results"];
    fresh[1]["triggered"] = nullptr;
    EXPECT_EQ(resumed.json()["results"], fresh);
    EXPECT_EQ(fresh[0]["estimate"], 1);
    EXPECT_EQ(json_of("status " + file)["outdated"], Json::array());
    EXPECT_EQ(json_of("status " + file)["results"], fresh);
  }
};

TEST_F(Outdated, AFileOpensWholeAndSaysWhichResultsWouldDiffer) {
  const Json stored = json_of("status format-1-horizon.h5");
  EXPECT_EQ(stored["results"][0]["successes"], 1347);
  EXPECT_EQ(stored["results"][2]["estimate"], "infinity");
  EXPECT_THAT(stored["outdated"], testing::UnorderedElementsAre(
                                      "answered: the horizon cut a written bound short",
                                      "wait: a time that had not come by the horizon counted as infinite"));
  for (const std::string form : {"status", "report --csv - ", "report --html - "}) {
    const Finished shown = shell("assay " + form + " format-1-horizon.h5");
    EXPECT_THAT(shown.out, HasSubstr("the horizon cut a written bound short")) << form;
    EXPECT_THAT(shown.err, Not(HasSubstr("never put to the test")));
  }
}

TEST_F(Outdated, ResumeMakesOnlyThoseAgain) { expect_like_a_new_campaign("format-1-horizon.h5", "2000"); }

TEST_F(Outdated, AKilledCampaignMixesNoOldRunsWithNew) {
  EXPECT_GT(json_of("status format-1-horizon-killed.h5")["results"][0]["runs"], 0);
  const Json paused = json_of("resume format-1-horizon-killed.h5 --pause-at 1")["results"];
  EXPECT_EQ(paused[0]["runs"], paused[0]["successes"]);
  EXPECT_GT(paused[3]["runs"], paused[0]["runs"]);
  std::filesystem::copy(
      source_path("tests/cli/samples/outdated"), scratch.path(),
      std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
  expect_like_a_new_campaign("format-1-horizon-killed.h5", "3e6");
}

TEST_F(Outdated, TheSameCommandUpgradesItsFileToo) {
  EXPECT_EQ(
      json_of("check lamp.req --horizon 10 --runs 2000 --out format-1-horizon.h5")["results"][0]["estimate"],
      1);
}

TEST_F(Outdated, OnlyThePointsWhoseFlowsNeedErrorControlAreMadeAgain) {
  const Json stored = json_of("status format-1-flows.h5");
  EXPECT_THAT(stored["outdated"],
              testing::ElementsAre("drained: flows were integrated without error control"));
  EXPECT_EQ(stored["results"][1]["estimate"], 0);
  const Json paused = json_of("resume format-1-flows.h5 --pause-at 1")["results"];
  EXPECT_EQ(paused[0], stored["results"][0]);
  EXPECT_EQ(json_of("resume format-1-flows.h5")["results"][1]["estimate"], 1);  // x(1 s) = exp(-27.8).
}

TEST_F(Outdated, VerdictsFromApproximateIntervalsAreWithdrawn) {
  EXPECT_EQ(json_of("status format-1-approximate.h5")["outdated"].size(), 2);
  const Json results = json_of("resume format-1-approximate.h5")["results"];
  EXPECT_GT(results[0]["plain_runs"]["runs"], 0);
  for (const Json& result : results) EXPECT_EQ(result["verdict"], "undecided");
}

TEST_F(Outdated, AModelThatMayHaveBeenMisreadIsListedAndNotResumed) {
  for (const auto& [file, reason] :
       {std::pair<std::string, std::string>{"format-1-word.h5", "without its styles"},
        {"format-1-key.h5", "passed over"}}) {
    EXPECT_THAT(json_of("status " + file)["outdated"].dump(), HasSubstr(reason));
    for (const char* form : {"status ", "report --csv - ", "report --html - "})
      EXPECT_THAT(shell("assay " + (form + file)).out,
                  AllOf(HasSubstr(reason), Not(HasSubstr("assay resume"))));
    const std::string before = scratch.read(file);
    EXPECT_THAT(refusal_of("assay resume --runs 500 " + file), HasSubstr(reason));
    EXPECT_EQ(scratch.read(file), before);
  }
}

TEST_F(Outdated, AnErrorOfAPowerOfIntsIsWorkedOutAgain) {
  EXPECT_THAT(json_of("status format-1-power.h5")["outdated"].dump(), HasSubstr("pow"));
  EXPECT_EQ(json_of("resume format-1-power.h5")["results"][0]["estimate"], 1);  // 2^40 > 0.4.
  EXPECT_EQ(json_of("status format-1-power.h5")["outdated"], Json::array());
}

}  // namespace
}  // namespace assay::test
