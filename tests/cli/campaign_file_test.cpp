#include <cmath>
#include <regex>

#include "tests/support/program.h"

namespace assay::test {
namespace {

using CampaignFile = Program;

const std::string job = "[[job]]\nmodel = \"queue.prism\"\nproperties = \"queue.props\"\nconst = \"N=3\"\n";

TEST_F(CampaignFile, TheExampleHasTheValuesOfItsEquations) {
  const Json all = shell("mkdir elsewhere; cd elsewhere; assay run ../night.toml --seed 1 --json").json();
  EXPECT_EQ(all["status"], "complete");
  const Json& jobs = all["jobs"];
  EXPECT_EQ(
      jobs[0]["results"],
      results_of(
          "assay check voter.prism voter.props --name mission --seed 1 --confidence 0.99 --epsilon 0.002"));
  ASSERT_EQ(jobs[1]["results"].size() + jobs[2]["results"].size(), 4 + 9);
  for (const Json& result : jobs[1]["results"]) {
    expect_within(
        result, 0.25 / (std::pow(1.25, result["constants"]["N"].get<double>()) - 1));  // The gambler's ruin.
  }
  for (const Json& result : jobs[2]["results"]) {
    const Json& point = result["constants"];
    expect_within(result,
                  std::pow(1 - std::pow(point["loss"].get<double>(), point["TRIES"].get<double>()), 16));
  }
  EXPECT_EQ(shell("assay status elsewhere/night-*.h5 --json").json()["jobs"], jobs);
}

TEST_F(CampaignFile, ADryRunForecastsAndWritesNothing) {
  scratch.write("c.toml", job + "runs = 1e12\n" + job + "epsilon = 0.01\n");
  const Json jobs = shell("assay run c.toml --dry-run --json --out r.h5").json()["jobs"];
  EXPECT_EQ(jobs[0]["runs"], 1e12);
  EXPECT_GT(jobs[0]["core_hours"], jobs[1]["core_hours"]);
  EXPECT_EQ(jobs[1]["name"], "queue-2");
  EXPECT_EQ(jobs[1]["runs"], 10144);
  EXPECT_FALSE(scratch.has("r.h5"));
}

TEST_F(CampaignFile, OneFamilyCanSpanAllJobs) {
  scratch.write("c.toml", "seed = 1\nruns = 100\nfamily_wise = true\n" + job + job);
  const Json result = shell("assay run c.toml --json").json()["jobs"][0]["results"][0];
  const Json alone =
      results_of("assay check queue.prism queue.props --const N=3 --seed 1 --runs 100 --confidence 0.975")[0];
  EXPECT_NEAR(result["lower"], alone["lower"], 1e-12);
}

TEST_F(CampaignFile, HowItWasSavedChangesNothing) {
  const std::string clean = "seed = 1\nmax_steps = 1000\n" + job;
  scratch.write("clean.toml", clean);
  scratch.write(
      "saved.toml",
      "\xEF\xBB\xBF" + std::regex_replace(std::regex_replace(clean, std::regex("max_steps"), "Max-Steps"),
                                          std::regex("\n"), "\r\n\r\n"));
  EXPECT_EQ(shell("assay run saved.toml --json").json()["jobs"],
            shell("assay run clean.toml --json").json()["jobs"]);
}

TEST_F(CampaignFile, IsJudgedWholeBeforeAnyWork) {
  for (const auto& [text, complaint] : std::initializer_list<std::pair<std::string, const char*>>{
           {job + "epsilom = 0.1\n", "c.toml:9:1: error: unknown key 'epsilom'"},
           {job + "runs = -5\n", "c.toml:9:8: error: runs needs a whole number"},
           {job + "relative = 1\n", "c.toml:9:12: error: relative needs true or false"},
           {job + "name = \"a/b\"\n", "c.toml:9:8: error: a job's name"},
           {job + "kind = \"guess\"\n", "c.toml:9:8: error: jobs of the kind 'guess'"},
           {job + "select = \"none\"\n", "c.toml:5:1: error: there is no property named 'none'"},
           {job + "property = \"P=? [ F lenght=1 ]\"\n", "c.toml:9:1: error: unknown name 'lenght'"},
           {"[[job]]\nmodel = \"link.prism\"\nproperty = 'P=? [ F true ]'\n", "in job 'link' at c.toml:5:1"},
           {"[[job]]\nmodel = \"queue.prism\"\nconst = { N = [3, 5] }\n",
            "c.toml:7:15: error: a constant takes one value"},
           {job + "runs = \n", "c.toml:9:"},
           {"[[job]]\nmodel = \"none.prism\"\n", "c.toml:5:1: error: cannot read 'none.prism'"},
           {"[[job]]\n", "c.toml:5:1: error: this job has no model"}}) {
    scratch.write("c.toml", job + text);
    EXPECT_THAT(refusal_of("assay run c.toml --out r.h5"), HasSubstr(complaint));
    EXPECT_FALSE(scratch.has("r.h5"));
  }
}

}  // namespace
}  // namespace assay::test
