// The solver against a reading of TESL that tries every pattern of ticks and every sequence of dates.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>
#include <set>

#include "kernel/tesl/session.h"

namespace assay::tesl {
namespace {

constexpr unsigned clock_count = 3;
constexpr unsigned length = 3;
constexpr unsigned all_instants = (1U << length) - 1;

/// For each clock, a bit for each instant.
using Pattern = std::array<unsigned, clock_count>;
using Dates = std::array<int, length>;
enum class Standing : std::uint8_t { Broken, Owing, Finished };

struct Rule {
  std::string text;
  std::function<Standing(const Pattern&, const Dates&)> judge;
};

bool at(unsigned ticks, unsigned instant) { return (ticks >> instant & 1U) != 0; }
/// Of the instants from `first` up to, but not including, `end`.
int ticks_in(unsigned ticks, unsigned first, unsigned end) {
  return std::popcount((ticks & ((1U << end) - 1)) >> first);
}

template <class Holds>
Rule at_each_instant(std::string text, Holds holds) {
  return {std::move(text), [holds](const Pattern& pattern, const Dates&) {
            for (unsigned i = 0; i < length; ++i) {
              if (!holds(pattern, i)) return Standing::Broken;
            }
            return Standing::Finished;
          }};
}

Standing debt(unsigned ticks, const Dates& dates, unsigned from, int date) {
  for (unsigned i = from; i < length; ++i) {
    if (at(ticks, i) && dates[i] == date) return Standing::Finished;
  }
  return dates.back() <= date ? Standing::Owing : Standing::Broken;
}

Rule random_rule(std::mt19937& random, bool may_be_timed) {
  std::array<unsigned, clock_count> order{0, 1, 2};
  std::ranges::shuffle(order, random);
  const unsigned a = order[0];
  const unsigned b = order[1];
  const unsigned c = order[2];
  const int n = static_cast<int>(random() % 2) + 1;
  const auto spelt = [&](const char* form) { return fmt::format(fmt::runtime(form), a, b, c, n); };
  const auto rule = [&](const char* form, auto holds) { return at_each_instant(spelt(form), holds); };
  using P = const Pattern&;
  switch (random() % (may_be_timed ? 16 : 9)) {
    case 0:
      return rule("c{0} implies c{1} \\/ c{2}", [=](P p, unsigned i) { return at(~p[a] | p[b] | p[c], i); });
    case 1: return rule("c{0} excludes c{1}", [=](P p, unsigned i) { return !at(p[a] & p[b], i); });
    case 2:
      return rule("c{0} when not c{1} implies c{2}",
                  [=](P p, unsigned i) { return at(~p[a] | p[b] | p[c], i); });
    case 3:
      return rule("c{0} kills c{1}",
                  [=](P p, unsigned i) { return !at(p[b], i) || ticks_in(p[a], 0, i + 1) == 0; });
    case 4:
      return rule("c{0} strictly precedes c{1}",
                  [=](P p, unsigned i) { return ticks_in(p[b], 0, i + 1) <= ticks_in(p[a], 0, i); });
    case 5:
      return rule("c{0} weakly precedes c{1}",
                  [=](P p, unsigned i) { return ticks_in(p[b], 0, i + 1) <= ticks_in(p[a], 0, i + 1); });
    case 6:
      return rule("c{0} every {3} implies c{1}",
                  [=](P p, unsigned i) { return at(~p[a] | p[b], i) || ticks_in(p[a], 0, i) % n != 0; });
    case 7:
      return rule("c{0} delayed by {3} on c{1} implies c{2}", [=](P p, unsigned i) {
        bool is_due = false;
        for (unsigned j = 0; j < i; ++j)
          is_due = is_due || (at(p[a], j) && ticks_in(p[b], j + 1, i + 1) == n);
        return !is_due || at(~p[b] | p[c], i);
      });
    case 8:
      return rule("c{0} next to c{1} implies c{2}", [=](P p, unsigned i) {
        bool is_open = false;
        for (unsigned j = 0; j <= i; ++j) is_open = is_open || (at(p[b], j) && ticks_in(p[a], j, i) == 0);
        return !is_open || at(~p[a] | p[c], i);
      });
    case 9:
    case 10:
    case 11:
      return {spelt("c{0} sporadic {3} on t"),
              [=](P p, const Dates& dates) { return debt(p[a], dates, 0, n); }};
    default:
      return {spelt("c{0} time delayed by {3} on t implies c{1}"), [=](P p, const Dates& dates) {
                Standing worst = Standing::Finished;
                for (unsigned i = 0; i < length; ++i) {
                  if (at(p[a], i)) worst = std::min(worst, debt(p[b], dates, i, dates[i] + n));
                }
                return worst;
              }};
  }
}

/// A gap of more than 3 acts like one of 3, and so does such a distance from the constants.
std::vector<Dates> all_dates() {
  std::vector<Dates> all;
  for (int first = -8; first <= 3; ++first) {
    for (int gaps = 0; gaps < 16; ++gaps)
      all.push_back({first, first + gaps % 4, first + gaps % 4 + gaps / 4});
  }
  return all;
}

Standing standing_of(const Pattern& pattern, const std::vector<Rule>& rules,
                     const std::vector<Dates>& sequences) {
  Standing best = Standing::Broken;
  for (const Dates& dates : sequences) {
    Standing worst = Standing::Finished;
    for (const Rule& rule : rules) worst = std::min(worst, rule.judge(pattern, dates));
    best = std::max(best, worst);
  }
  return best;
}

std::vector<Pattern> all_patterns() {
  std::vector<Pattern> all(1U << (clock_count * length));
  for (unsigned bits = 0; bits < all.size(); ++bits)
    all[bits] = {bits & all_instants, bits >> length & all_instants, bits >> (2 * length)};
  return all;
}

bool denotes(const TeslRun& run, const Pattern& pattern) {
  for (unsigned i = 0; i < length; ++i) {
    for (ClockId clock = 0; clock < clock_count; ++clock) {
      const char value = run.instants[i][clock];
      if (value != tick_free && (value == tick_present) != at(pattern[clock], i)) return false;
    }
  }
  return true;
}

void finish(TeslSession& session) {
  for (auto pause = PrefixSolver::WorkStatus::EffortSpent; pause != PrefixSolver::WorkStatus::Idle;
       pause = session.advance(UINT64_MAX)) {
    if (pause == PrefixSolver::WorkStatus::WideLevel) session.solver().expand_wide_level_locally(UINT64_MAX);
  }
}

TEST(TeslAgreement, RunsAndCountsAreThoseOfTheSemantics) {
  const std::vector<Pattern> patterns = all_patterns();
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    const bool is_timed = seed % 2 == 0;
    std::string text = "unit-clock c0\nunit-clock c1\nunit-clock c2\nint-clock t\n";
    std::vector<Rule> rules(1 + random() % 5);
    for (Rule& rule : rules) {
      rule = random_rule(random, is_timed);
      text += rule.text + '\n';
    }
    SCOPED_TRACE(text);
    const std::vector<Dates> sequences = is_timed ? all_dates() : std::vector<Dates>(1);
    std::set<Pattern> allowed;
    std::size_t finished = 0;
    for (const Pattern& pattern : patterns) {
      const Standing standing = standing_of(pattern, rules, sequences);
      if (standing != Standing::Broken) allowed.insert(pattern);
      finished += standing == Standing::Finished ? 1 : 0;
    }

    TeslScript script;
    parse_into(script, whole_span({"random.tesl", text + "@step\n@step\n@step\n"}));
    TeslSession solving(script, {});
    finish(solving);
    std::set<Pattern> denoted;
    solving.solver().for_each_run([&](const tesl::TeslRun& run) {
      std::ranges::copy_if(patterns, std::inserter(denoted, denoted.end()),
                           [&](const Pattern& pattern) { return denotes(run, pattern); });
      return true;
    });
    ASSERT_TRUE(denoted == allowed) << denoted.size() << " patterns in place of " << allowed.size();

    TeslSession counting(script, {{"c0", "c1", "c2"}, length});
    finish(counting);
    ASSERT_EQ(counting.counts().back().runs.to_string(), std::to_string(allowed.size()));
    ASSERT_EQ(counting.counts().back().finished_runs.to_string(), std::to_string(finished));
  }
}

}  // namespace
}  // namespace assay::tesl
