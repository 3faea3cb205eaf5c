#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "kernel/verify/jobs/verify_job.h"
#include "tests/support/group.h"
#include "tests/support/seeds.h"
#include "tests/support/verifying.h"

// A search is sharded from 2^17 nodes on, so each model here has more.
namespace assay::test {
namespace {

using verify::SearchLimit;
using verify::VerificationResult;
using Verdict = verify::VerificationVerdict;

struct Question {
  std::string model, property;
  std::vector<std::string> assumptions;
  std::optional<std::uint64_t> memory;

  verify::VerifyJob job() const {
    return {{{.model = {"model.req", model}, .properties = {property}},
             assumptions,
             verify::EngineKind::Explicit},
            {memory}};
  }
  VerificationResult answer(const GroupSettings& settings) const {
    verify::VerifyJob searched = job();
    work_in_group(searched, settings);
    return searched.result(0);
  }
};

std::string odometer(int size, const std::string& more = "") {
  return ticking(
      fmt::format("input which : int in [0, 2]; var d : int[3] in [0, {}]; var spare : int in [0, 0];",
                  size - 1),
      fmt::format("d[which] = (d[which] + 1) % {}; {}", size, more));
}

std::string summary_of(const VerificationResult& result) {
  const auto& [initial_states, states, transitions, depth] = result.statistics;
  return fmt::format("{} {}: {} {} {} {}\n{}", name_of(result.verdict), result.reason(), initial_states,
                     states, transitions, depth, result.trace_text);
}

/// Returns the result, after checking that other groups have the same.
VerificationResult answer_of_all_groups(const Question& question) {
  VerificationResult alone = question.answer({});
  EXPECT_GT(alone.statistics.states, 1U << 17U) << question.property;
  for (const GroupSettings& group : {GroupSettings{2, 2}, GroupSettings{3, 1}})
    EXPECT_EQ(summary_of(question.answer(group)), summary_of(alone))
        << question.property << " in " << group.members;
  return alone;
}

TEST(DistributedSearch, CountsEachStateOnceAndSpreadsItsMessagesEvenly) {
  const Question question{odometer(60), "G d[0] + d[1] + d[2] < 178"};
  const VerificationResult result = answer_of_all_groups(question);
  EXPECT_EQ(result.verdict, Verdict::Holds);
  EXPECT_EQ(result.statistics.states, 60 * 60 * 60);
  EXPECT_EQ(result.statistics.transitions, 3 * 60 * 60 * 60);

  verify::VerifyJob job = Question{odometer(100), "G !fault"}.job();
  const std::vector<std::uint64_t> received = work_in_group(job, {4});
  EXPECT_LT(std::ranges::max(received), std::ranges::min(received) * 3 / 2);
}

TEST(DistributedSearch, FindsShortestCounterexamplesAndFaults) {
  EXPECT_EQ(steps_of(answer_of_all_groups({odometer(60), "G !(d[0] >= 40 && d[1] >= 50 && d[2] >= 30)"})),
            120);
  const VerificationResult faulty =
      answer_of_all_groups({odometer(60, "if (d[0] + d[1] + d[2] == 130) spare += 1;"), "G d[0] < 60"});
  EXPECT_EQ(faulty.unknown_reason, verify::UnknownReason::Fault);
  EXPECT_EQ(steps_of(faulty), 130);
  // The automaton counts the steps since each request, and the members meet its states in different orders.
  EXPECT_EQ(steps_of(answer_of_all_groups(
                {odometer(60), "G (d[0] + d[1] + d[2] == 120 -> G<=9 d[0] + d[1] + d[2] < 129)"})),
            129);
}

TEST(DistributedSearch, PausesTheChunksOfAWideInput) {
  const Question question{ticking("input k : int in [0, 599]; var a : int in [0, 599]; var b : int in [0, "
                                  "599]; var n : int in [0, 2];",
                                  "if (n == 0) a = k; if (n == 1) b = k; n = min(n + 1, 2);"),
                          "G a + b < 1198"};
  EXPECT_EQ(steps_of(answer_of_all_groups(question)), 2);
}

const std::vector<std::string> all_digits_move{"G F which == 0", "G F which == 1", "G F which == 2"};

TEST(DistributedSearch, DecidesLivenessUnderFairness) {
  const std::string at_end = "(d[0] == 54 && d[1] == 54 && d[2] == 54)";
  EXPECT_EQ(answer_of_all_groups({odometer(55), "G F d[0] == 0", {"G F which == 0"}}).verdict,
            Verdict::Holds);
  // One digit can go round alone, but under fairness all three must.
  const VerificationResult unfair = answer_of_all_groups({odometer(55), "G (" + at_end + " -> F d[0] == 0)"});
  ASSERT_EQ(unfair.verdict, Verdict::Violated);
  EXPECT_EQ(unfair.witness->steps.size() - unfair.witness->loop_start.value(), 55);
  const VerificationResult fair = answer_of_all_groups({odometer(55), "F G !" + at_end, all_digits_move});
  ASSERT_EQ(fair.verdict, Verdict::Violated);
  EXPECT_EQ((fair.witness->steps.size() - fair.witness->loop_start.value()) % 55, 0);
  EXPECT_GE(fair.witness->steps.size() - fair.witness->loop_start.value(), 3 * 55);
}

// The padding changes nothing that the formulas see, but makes the search large from its first level on.
// Without it, the search has one shard, and finds cycles by their components instead of by OWCTY.
TEST(DistributedSearch, AgreesWithTheSmallSearchOnRandomGraphs) {
  for (unsigned seed = 0; seed < seeds(12); ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&] { return random() % 5; };
    std::string step = "let was = n;";
    for (unsigned from = 0; from < 5; ++from)
      step += fmt::format(" if (was == {}) n = go ? {} : {};", from, std::min(from + 1, 4U),
                          std::max<std::size_t>(pick(), from / 2));
    const auto padded = [&](int padding) {
      return ticking(
          fmt::format("input go : bool; var n : int in [0, 4]; var pad : int in [0, {}] = any;", padding),
          step);
    };
    const std::array<std::string, 4> properties{fmt::format("G (n == {} -> F n == {})", pick(), pick()),
                                                fmt::format("F G n != {}", pick()),
                                                fmt::format("(G F n == {}) -> G F n == {}", pick(), pick()),
                                                fmt::format("(F G n != {}) || F G n != {}", pick(), pick())};
    const std::vector<std::string> assumptions{fmt::format("G F (n != {} || pad == 140000)", pick()),
                                               "pad != 140000"};
    const Question large{padded(140'000), properties.at(seed % 4), assumptions};
    SCOPED_TRACE(large.model + large.property + assumptions.front());
    const VerificationResult small = Question{padded(1), large.property, assumptions}.answer({});
    const VerificationResult sharded = large.answer({1 + seed % 3});
    EXPECT_GT(sharded.statistics.states, 1U << 17U);
    EXPECT_EQ(sharded.verdict, small.verdict);
    EXPECT_EQ(sharded.unknown_reason, small.unknown_reason);
  }
}

TEST(DistributedSearch, AddsUpTheMemoryOfItsMembers) {
  // A million states need 12 MB without their tables.
  const Question question{odometer(100), "G !fault", {}, 10'000'000};
  EXPECT_EQ(question.answer({}).limit, SearchLimit::Memory);
  EXPECT_EQ(question.answer({2}).limit, SearchLimit::Memory);
  EXPECT_EQ(question.answer({4}).statistics.states, 1'000'000);
}

TEST(DistributedSearch, IgnoresCheckpointsBeyondALowerDepth) {
  const Question question{odometer(60), "G !fault"};
  CheckpointsInMemory checkpoints;
  question.answer({1, 1, &checkpoints});
  const auto to_depth = [&](CheckpointsInMemory* store) {
    verify::VerifyJob job = question.job();
    job.reopen({.depth = 120});
    work_in_group(job, {2, 1, store});
    return summary_of(job.result(0));
  };
  EXPECT_EQ(to_depth(&checkpoints), to_depth(nullptr));
}

TEST(DistributedSearch, ResumesInAnyGroupFromCheckpointsThatAreCutShort) {
  const std::string at_end = "(d[0] == 54 && d[1] == 54 && d[2] == 54)";
  for (const Question& question :
       {Question{odometer(55), "F G !" + at_end, {"G F which == 0"}},
        Question{odometer(55, "if (d[0] + d[1] + d[2] == 30) spare += d[0] / 30;"), "G d[0] + d[1] < 109"}}) {
    verify::VerifyJob job = question.job();
    CheckpointsInMemory checkpoints;
    unsigned starts = 0;
    for (; job.result(0).is_pending(); ++starts) {
      ASSERT_LT(starts, 30) << "it makes no progress";
      checkpoints.die_after(9001);
      work_in_group(job, {1 + starts * 2 % 5, 1, &checkpoints});
    }
    EXPECT_GE(starts, 4);
    EXPECT_EQ(summary_of(job.result(0)), summary_of(question.answer({})));
  }
}

}  // namespace
}  // namespace assay::test
