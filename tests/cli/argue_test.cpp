#include <fmt/format.h>

#include "tests/support/program.h"

namespace assay::test {
namespace {

/// A bucket gains 10 a tick below 90, and loses up to 5. So it never passes 99, and gets there.
constexpr const char* bucket = R"(const LAZY : bool = false;
var level : int in [0, 200] = any;
input loss : int in [0, 5];
input rests : bool;
initial mode Run { every tick { if (level < 90 && !(LAZY && rests)) level += 10; level = max(0, level - loss); } }
property bounded = G level <= 99;)";

/// Four ticks make a round, in which x may grow by STEP each tick. At its end x is halved.
constexpr const char* rounds = R"(const STEP : int = 1; const FREE : int = 9;
var x : int in [0, 99] = uniform_int(0, FREE);  var slot : int in [0, 3];  input grows : bool;
initial mode Run { every tick { if (grows) x += STEP; slot = (slot + 1) % 4; if (slot == 0) x /= 2; } })";

class Argue : public Program {
 protected:
  Argue() {
    scratch.write("bucket.req", bucket);
    scratch.write("rounds.req", rounds);
  }

  /// The claims are the lines of the root's table, and those that follow it.
  void write(const std::string& claims) const {
    scratch.write("a.argument.toml", "root = 'root'\nmodel = 'bucket.req'\n[claim.root]\n" + claims);
  }

  Json argue(const std::string& claims, const std::string& options = "") const {
    write(claims);
    const Finished finished = shell("assay argue a.argument.toml --seed 1 --json " + options);
    EXPECT_THAT(finished.status, testing::AnyOf(0, 1, 3)) << finished.err;
    EXPECT_EQ(finished.status == 0, finished.json()["verdict"] == "valid");
    return finished.json();
  }

  struct Case {
    std::string claims, verdict, reason;
  };
  void expect(const std::vector<Case>& cases) const {
    for (const auto& [claims, verdict, reason] : cases) {
      const Json root = argue(claims)["claims"][0];
      EXPECT_EQ(root["verdict"], verdict) << claims << '\n' << root["reason"];
      EXPECT_THAT(root["reason"].get<std::string>(), HasSubstr(reason)) << claims;
    }
  }

  const std::string low = "assume = ['level <= 80']\n";
  const std::string safe = low + "assert = ['bounded']\n";
};

TEST_F(Argue, ChecksAndFacts) {
  expect(
      {{safe + "by = 'check'\ncover = ['F level == 99']", "valid"},
       {safe + "by = 'check'\ncover = ['F level == 100']", "unproven", "no run covers"},
       {"assert = ['bounded']\nby = 'check'", "invalid", "G level <= 99 is violated"},
       {"assume = ['level < 9', 'X level > 50']\nassert = ['bounded']\nby = 'check'", "unproven", "vacuous"},
       {"system = 'A pump'\nby = 'fact'", "unproven", "justification"},
       {"system = 'A pump'\nby = 'fact'\njustification = 'Its data sheet.'", "valid"}});
}

TEST_F(Argue, Splits) {
  const std::string halves =
      "\n[claim.a]\nassume = ['level < 40']\nassert = ['G level < 100']\nby = 'check'"
      "\n[claim.b]\nassume = ['level >= 40 && level <= 80']\nby = 'check'\n";
  expect(
      {{safe + "by = 'split'\ncases = ['level < 40', 'level > 40']", "unproven", "level=40"},
       {low + "assert = ['G level < 50']\nby = 'split'\ncases = ['level < 40']", "unproven", "gap"},
       {safe +
            "by = 'split'\ncases = ['G level < 95', 'F level >= 95', 'level > 90']\ncover = ['level == 3']",
        "valid"},
       {safe + "by = 'split'\npremises = ['a', 'b']" + halves + "assert = ['bounded']", "valid"},
       {safe + "by = 'split'\npremises = ['a', 'b']" + halves + "assert = ['G level < 150']", "unproven",
        "b does not assert"},
       {safe + "by = 'split'\npremises = ['a', 'b']" + halves + "assert = ['bounded']\nconst = 'LAZY=true'",
        "unproven", "other constants"}});
  const Json root = argue(safe + "by = 'split'\nover = ['level']")["claims"][0];
  EXPECT_EQ(root["leaves"], 81);
  EXPECT_EQ(root["empty_cases"], 120);
}

TEST_F(Argue, ASplitClaimAgreesWithTheUnsplitOne) {
  for (const char* property :
       {"G level <= 98", "F<=17 level >= 85", "F<=16 level >= 85", "G F level >= 85", "F G level >= 90"}) {
    const std::string claim = fmt::format("{}assert = ['{}']\n", low, property);
    const Json whole = argue(claim + "by = 'check'");
    for (const char* split : {"over = ['level']", "cases = ['level % 2 == 0', 'level > 7', 'level < 9']"}) {
      const Json parts = argue(claim + "by = 'split'\n" + split);
      EXPECT_EQ(parts["verdict"], whole["verdict"]) << property << split;
      if (whole["loop_start"].is_null()) {
        EXPECT_EQ(parts["trace"].size(), whole["trace"].size()) << property << split;
      }
    }
  }
}

TEST_F(Argue, Composition) {
  const auto comp = [&](const std::string& asserted, const std::string& first, const std::string& second) {
    return fmt::format(
        "{0}assert = ['{1}']\nby = 'comp'\npremises = ['a', 'b']\n[claim.a]\nby = "
        "'check'\n{2}\n[claim.b]\nby = 'check'\n{3}",
        low, asserted, first, second);
  };
  const std::string rises = "assume = ['bounded']\nassert = ['G F level >= 85']";
  expect({{comp("G (level < 100 && F level > 80)", safe, rises), "valid"},
          {comp("G level < 90", safe, rises), "unproven", "together do not assert"},
          {comp("bounded", "assume = ['G level < 100']\nassert = ['bounded']",
                "assume = ['bounded']\nassert = ['G level < 100']"),
           "unproven", "a assumes"},
          {comp("bounded", low + "assert = ['G level < 95']", rises), "unproven", "its premise a is invalid"},
          {comp("G level < 95", low + "assert = ['G level < 95']", rises), "invalid"}});
}

TEST_F(Argue, APremiseThatToleratesFaultsProvesNoClaimThatDoesNot) {
  scratch.write("doomed.req", "var n : int in [0, 3]; initial mode M { every tick { n += 1; } }");
  const std::string doomed = "model = 'doomed.req'\n";
  const std::string premise =
      "\n[claim.a]\n" + doomed + "assert = ['G n < 9', 'G (fault -> n == 3)']\nby = 'check'";
  for (const char* rule : {"by = 'split'\npremises = ['a']", "by = 'comp'\npremises = ['a', 'a']",
                           "by = 'trace'\npremises = ['a']\nobserve = ['n']"})
    expect({{fmt::format("{}assert = ['G n < 9']\n{}{}", doomed, rule, premise), "unproven", "fault"}});
}

TEST_F(Argue, AHorizonKeepsAProbabilityFromAnotherQuestion) {
  // Half of the runs are done by step 10, and all of them in the end.
  scratch.write("late.req",
                "var slow : bool = bernoulli(0.5); var x : int in [0, 20]; label done = x >= (slow ? 20 : 2);"
                "initial mode M { every tick { x = min(x + 1, 20); } }");
  const std::string late = "model = 'late.req'\n";
  const std::string early = late + "assert = ['P>=0.9 [ F<=10 done ]']\nhorizon = 10\n";
  const std::string ever = late + "assert = ['P>=0.9 [ F done ]']\n";
  expect({{early + "by = 'comp'\npremises = ['a', 'b']\n[claim.a]\n" + late +
               "assert = ['F done']\nby = 'check'\n[claim.b]\n" + early + "assume = ['F done']\nby = 'smc'",
           "unproven", "undecided"},
          {ever + "by = 'split'\npremises = ['a']\n[claim.a]\n" + ever + "horizon = 10\nby = 'smc'",
           "unproven", "another horizon"}});
}

TEST_F(Argue, InductionByTicks) {
  const std::string by = "by = 'induction'\ninvariant = ";
  expect({{safe + by + "'level < 100'", "valid"},
          {safe + by + "'level < 70'", "unproven", "false in an initial state"},
          {safe + by + "'level < 95'", "unproven", "a step from the invariant"},
          {safe + by + "'level < 150'", "unproven", "does not give"},
          {"assume = ['level <= 80', 'X G loss > 1']\nassert = ['G level < 98']\n" + by + "'level < 98'",
           "unproven", "a step"},
          {"assume = ['level <= 80', 'G (loss > 1 || level < 81)']\nassert = ['G level < 98']\n" + by +
               "'level < 98'",
           "valid"},
          {low + "assert = ['G (level < 50 -> X level >= 5)']\n" + by + "'level < 100'", "valid"}});
}

TEST_F(Argue, InductionByRounds) {
  const std::string claim =
      "model = 'rounds.req'\nassume = ['x <= 4']\nby = 'induction'\nround = 'slot == 0'\ninvariant = 'x <= "
      "4'\n";
  expect({{claim + "assert = ['G x <= 7', 'G F slot == 0']", "valid"},

          {claim + "assert = ['G x <= 6']", "invalid"},
          {claim + "assert = ['G x <= 50']\nconst = 'STEP=2'", "unproven", "one round"},
          {claim + "assert = ['G x <= 7']\nconst = 'FREE=3'", "unproven", "no initial one"}});
}

TEST_F(Argue, DistanceAbstraction) {
  const auto trace = [&](const std::string& asserted, const char* concrete, const char* abstract,
                         const std::string& how) {
    return fmt::format(
        "{0}assert = ['{1}']\nconst = 'LAZY={2}'\nby = 'trace'\npremises = ['a']\n{4}\n"
        "[claim.a]\n{0}assert = ['{1}']\nconst = 'LAZY={3}'\nby = 'check'",
        low, asserted, concrete, abstract, how);
  };
  const std::string observed = "observe = ['level']";
  expect({{trace("bounded", "false", "true", observed), "valid"},
          {trace("bounded", "true", "false", observed), "unproven", "lacks a trace"},
          {trace("F level >= 85", "false", "true", observed), "unproven", "its premise a is invalid"},
          {trace("G (!LAZY -> level < 50)", "false", "true", observed), "unproven", "lacks a trace"},
          {trace("bounded", "false", "true", "observe = ['loss']"), "unproven",
           "'level', which is not observed"},
          {trace("bounded", "false", "true", ""), "unproven", "justification"}});
}

TEST_F(Argue, TheRootListsAllThatItRestsOn) {
  const std::string claims =
      "system = 'The plant'\nassume = ['It is not overfilled']\nby = 'formalize'\njustification = "
      "'Reviewed.'\npremises = ['a']\n"
      "requirements = { 'Water is lost' = ['{}'] }\n[claim.a]\nrestrict = ['level <= 80']\nassert = "
      "['bounded']\nby = 'check'";
  const auto with = [&](const std::string& element) {
    return std::string(claims).replace(claims.find("{}"), 2, element);
  };
  const Json valid = argue(with("loss"));
  EXPECT_EQ(valid["verdict"], "valid");
  std::vector<std::string> kinds;
  for (const Json& support : valid["rests_on"]) kinds.push_back(support["kind"]);
  EXPECT_THAT(kinds,
              testing::UnorderedElementsAre("assumption", "justification", "requirement", "restriction"));
  expect({{with("leak"), "unproven", "'Water is lost' is unmet"}});
}

TEST_F(Argue, AProbabilityIsOneQuestionAboutTheWhole) {
  // From l, the next level is l + 10 - loss. That is 40 or more from l = 35 on, and for 1 to 5 losses from 30
  // to 34.
  const double truth = (46 + 15 / 6.0) / 81;
  const auto claim = [&](const char* relation, const std::string& rule) {
    return fmt::format("{}assert = ['P{} [ X level >= 40 ]']\n{}", low, relation, rule);
  };
  const std::string sampled = "by = 'split'\neach = 'smc'\n";
  const std::string halves = sampled + "cases = ['level < 20', 'level >= 20']";
  for (const std::string& rule : {std::string("by = 'smc'"), halves, sampled + "over = ['level']",
                                  sampled + "cases = ['X loss == 0', 'X loss > 0']"}) {
    const Json probability =
        argue(claim("=?", rule), "--confidence 0.9999 --epsilon 0.02")["claims"][0]["probabilities"][0];
    expect_within(probability, truth);
    EXPECT_LE(probability["upper"].get<double>() - probability["lower"].get<double>(), 0.04) << rule;
  }
  expect({{claim(">=0.55", halves), "valid"},
          {claim("<0.55", halves), "invalid", "refuted"},
          {claim(">=0.55", sampled + "cases = ['level < 21', 'level >= 20']"), "unproven", "overlap"},
          {claim(">=0.55", "by = 'split'\ncases = ['level < 35', 'level >= 35']"), "valid"},
          {claim(">=0.55", "by = 'check'"), "unproven", "undecided"}});
  EXPECT_THAT(argue(claim(">=0.5987", halves), "--runs 1e5")["claims"][0]["reason"].get<std::string>(),
              HasSubstr("budget of runs"));
}

TEST_F(Argue, ALeafThatOutgrowsItsMemoryIsSplit) {
  scratch.write("rings.req",
                "var ring : int in [0, 63] = any; var n : int in [0, 9999];\n"
                "initial mode M { every tick { n = (n + 1) % 10000; } }");
  const std::string claim = "model = 'rings.req'\nassert = ['G (ring < 9 || ring > 5)']\nby = 'check'";
  const Json root = argue(claim, "--memory 1M")["claims"][0];
  EXPECT_EQ(root["verdict"], "valid");
  EXPECT_EQ(root["states"], 640'000);
  EXPECT_GT(root["leaves"], 4);
  EXPECT_THAT(argue(claim, "--memory 100K")["claims"][0]["reason"].get<std::string>(),
              HasSubstr("memory budget"));
}

TEST_F(Argue, AnEditedArgumentRedoesOnlyWhatChanged) {
  const auto leaves_done = [&](const std::string& cases) {
    EXPECT_EQ(argue(safe + "by = 'split'\ncases = " + cases, "--out a.h5")["verdict"], "valid");
    return shell("assay status a.h5 --json").json()["ranks"][0]["runs"];
  };
  EXPECT_EQ(leaves_done("['level < 20', 'level >= 20 && level < 40', 'level >= 40']"), 4);
  EXPECT_EQ(leaves_done("['level < 20', 'level >= 20 && level < 40', 'level > 39']"),
            2);  // That case, and their coverage.
  EXPECT_EQ(
      shell(
          R"py(/usr/bin/python3 -c "import h5py; l = h5py.File('a.h5')['leaves']; print(l['verdict'][1].decode(), l['states'][1] > 0)")py")
          .out,
      "holds True\n");
}

TEST_F(Argue, KilledHalfWayItResumesWithoutRedoingLeaves) {
  scratch.write("grid.req",
                "var a : int in [0, 39] = any; var b : int in [0, 39] = any; var n : int in [0, 999]; input "
                "up : int in [0, 19];\n"
                "initial mode M { every tick { n = (n + up) % 1000; } }");
  write("model = 'grid.req'\nassert = ['G a + b + n < 1078']\nby = 'split'\nover = ['a', 'b']");
  const int before = std::stoi(
      shell("assay argue a.argument.toml --threads 1 --out a.h5 >/dev/null & pid=$!\n"
            "done_so_far() { assay status a.h5 --brief | cut -d ' ' -f 2; }\n"
            "until (( 0$(done_so_far) > 0 )); do sleep 0.01; done; kill -KILL $pid; wait; done_so_far")
          .out);
  const Json root = shell("ranks 3 assay resume a.h5 --json").json()["claims"][0];
  EXPECT_EQ(root["verdict"], "valid");
  EXPECT_EQ(root["states"], 1600 * 1000);
  int after = 0;
  const Json status = shell("assay status a.h5 --json").json();
  for (const Json& rank : status["ranks"]) after += rank["runs"].get<int>();
  EXPECT_EQ(before < 1600 ? before + after : after, 1600);
}

TEST_F(Argue, BadInputIsALocatedErrorBeforeAnyLeafRuns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"by = 'scope'\npremises = ['roof']", "a.argument.toml:5:14: error: there is no claim 'roof'"},
      {"by = 'scope'\npremises = ['a']\n[claim.a]\nby = 'scope'\npremises = ['root']",
       "cycle: root -> a -> root"},
      {"by = 'check'\nasert = ['bounded']", "did you mean 'assert'?"},
      {"by = 'check'\nassert = ['G lvl < 3']", "a.argument.toml:5:14: error: unknown"},
      {"by = 'check'\nassert = [\"G\\tlvl < 3\"]", "a.argument.toml:5:14: error: unknown"},
      {"by = 'check'\nassert = ['bounded']\nassume = ['P>=0.5 [ X rests ]']", "may not be assumed"},
      {"by = 'check'\nassert = ['bounded']\nconst = 'LAZZY=true'", "a.argument.toml:6:9: error"},
      {"by = 'check'\nassert = ['bounded']\nmodel = 'none.req'", "a.argument.toml:6:9: error"},
      {"by = 'check'\nassert = ['bounded']\nover = ['level']", "over is for the rule split"},
      {"by = 'split'\nassert = ['bounded']\nover = ['lever']", "did you mean 'level'?"},
      {"by = 'smc'\nassert = ['bounded']", "a simulation cannot show"}};
  for (const auto& [claims, complaint] : cases) {
    write(claims);
    EXPECT_THAT(refusal_of("assay argue a.argument.toml --out a.h5"), HasSubstr(complaint)) << claims;
    EXPECT_FALSE(scratch.has("a.h5"));
  }
}

TEST_F(Argue, TheGraphKeepsTextAsText) {
  argue("system = 'A \"pump\" ]; x -> y \\N &lt;'\nby = 'fact'\njustification = 'So.'", "--dot a.dot");
  const Finished drawn = shell("dot -Tsvg a.dot");
  EXPECT_EQ(drawn.err, "");
  EXPECT_THAT(drawn.out, HasSubstr("A &quot;pump&quot; ]; x &#45;&gt; y \\N &amp;lt;"));
}

TEST_F(Argue, ItAndVerifyAreJobsOfACampaign) {
  write(safe + "by = 'split'\nover = ['level']");
  scratch.write("all.toml",
                "[[job]]\nargument = 'a.argument.toml'\n[[job]]\nkind = 'verify'\nmodel = "
                "'bucket.req'\nassume = 'level < 100'\n"
                "[[job]]\nmodel = 'bucket.req'\nproperty = 'X rests'\nruns = 100");
  const Finished finished = shell("ranks 3 assay run all.toml --out all.h5 --json");
  ASSERT_EQ(finished.status, 0) << finished.err;
  const Json jobs = finished.json()["jobs"];
  EXPECT_EQ(jobs[0]["verdict"], "valid");
  EXPECT_EQ(jobs[1]["results"][0]["verdict"], "holds");
  EXPECT_EQ(shell("assay status all.h5 --json").json()["jobs"], jobs);
}

TEST_F(Argue, TheClocksOfThreeNodesArePreciseUnlessANodeIsHasty) {
  const std::string command = "assay argue clock.argument.toml --json --const NODES=3,FAULTS=1";
  EXPECT_EQ(shell(command).json()["verdict"], "valid");
  EXPECT_EQ(shell(command + ",HASTY=true").json()["verdict"], "invalid");
}

TEST_F(Argue, WhatTheClockArgumentTakesOnTrustIsTrueOfThreeNodes) {
  const std::string claim =
      "model = 'clock.req'\nassert = ['agreement', 'rounds_end']\nconst = 'NODES=3,FAULTS=1,TIMED=";
  expect({{claim +
               "true'\nby = 'trace'\nobserve = ['between', 'agreed', 'phase', 'leader']\npremises = "
               "['a']\n[claim.a]\n" +
               claim + "false'\nby = 'check'",
           "valid"}});
  EXPECT_EQ(results_of("assay verify clock.req --const NODES=3,FAULTS=1 --name precision")[0]["verdict"],
            "holds");
}

}  // namespace
}  // namespace assay::test
