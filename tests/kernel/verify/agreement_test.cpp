// The engines against each other, and against oracles that share nothing with them.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/languages/languages.h"
#include "kernel/simulation/transition_evaluator.h"
#include "tests/support/ltl_oracle.h"
#include "tests/support/random_model.h"
#include "tests/support/random_requirements.h"
#include "tests/support/seeds.h"
#include "tests/support/verifying.h"

namespace assay::test {
namespace {

using verify::EngineKind;
using verify::UnknownReason;
using verify::VerificationResult;
using verify::VerificationVerdict;

/// Four states, each with a letter and two ways on.
struct Kripke {
  std::array<unsigned, 4> letters;
  std::array<std::array<unsigned, 2>, 4> next;

  explicit Kripke(std::mt19937& random) {
    for (unsigned& letter : letters) letter = random() % 8;
    for (auto& ways : next) ways = {static_cast<unsigned>(random() % 4), static_cast<unsigned>(random() % 4)};
  }

  std::string text() const {
    return fmt::format(
        "const LETTER : int[4] = [{}]; const NEXT : int[4][2] = [[{}], [{}], [{}], [{}]];"
        "input way : int in [0, 1]; var s : int in [0, 3]; initial mode M {{ every tick {{ s = NEXT[s][way]; "
        "}} }}"
        "label a = (LETTER[s] & 1) != 0; label b = (LETTER[s] & 2) != 0; label c = (LETTER[s] & 4) != 0;",
        fmt::join(letters, ","), fmt::join(next[0], ","), fmt::join(next[1], ","), fmt::join(next[2], ","),
        fmt::join(next[3], ","));
  }

  /// Whether a lasso that goes on from the path, with up to 8 states, meets the assumption and not the
  /// formula.
  bool has_counterexample(std::vector<unsigned> path, const Ltl& assumed, const Ltl& formula) const {
    Word word;
    for (const unsigned state : path) word.letters.push_back(letters[state]);
    const std::set<unsigned> successors(next[path.back()].begin(), next[path.back()].end());
    for (word.loop = 0; word.loop < path.size(); ++*word.loop) {
      if (successors.contains(path[*word.loop]) && *judge(assumed, word).front() &&
          !*judge(formula, word).front())
        return true;
    }
    path.push_back(0);
    return path.size() <= 8 && std::ranges::any_of(successors, [&](unsigned state) {
             path.back() = state;
             return has_counterexample(path, assumed, formula);
           });
  }
};

std::string in_our_syntax(const Ltl& formula) {
  if (formula.operands.empty()) return {formula.op};
  std::string op(formula.op == '&' || formula.op == '|' ? 2 : 1, formula.op);
  if (formula.latest != Ltl::unbounded) op += fmt::format("[{},{}]", formula.earliest, formula.latest);
  if (formula.latest == Ltl::unbounded && formula.earliest > 0) op += fmt::format(">={}", formula.earliest);
  const std::string last = in_our_syntax(formula.operands.back());
  return formula.operands.size() == 1
             ? fmt::format("{} ({})", op, last)
             : fmt::format("({}) {} ({})", in_our_syntax(formula.operands.front()), op, last);
}

/// Each has replayed its own witness, so what is left to check is that neither misses one.
void expect_agreement(const VerificationResult& exhaustive, const VerificationResult& bounded,
                      std::size_t depth) {
  if (bounded.verdict == VerificationVerdict::Violated) {
    EXPECT_EQ(exhaustive.verdict, VerificationVerdict::Violated);
  }
  if (bounded.verdict == VerificationVerdict::Holds && exhaustive.limit == verify::SearchLimit::None) {
    EXPECT_EQ(exhaustive.verdict, VerificationVerdict::Holds);
  }
  if (exhaustive.verdict != VerificationVerdict::Violated || steps_of(exhaustive) > depth) return;
  ASSERT_EQ(bounded.verdict, VerificationVerdict::Violated) << bounded.reason();
  if (!bounded.witness->loop_start && !exhaustive.witness->loop_start) {
    EXPECT_EQ(steps_of(bounded), steps_of(exhaustive));
  }
}

TEST(VerifyAgreement, OnRandomFormulasWithTheDefinitionOfLtl) {
  std::map<VerificationVerdict, unsigned> counts;
  for (unsigned seed = 0; seed < seeds(120); ++seed) {
    std::mt19937 random(seed);
    const Kripke kripke(random);
    const Ltl formula = random_ltl(random, 3, seed % 3);
    const Ltl assumed = seed % 2 == 0 ? Ltl{'|', {{'a'}, {'!', {{'a'}}}}} : random_ltl(random, 2, 1);
    SCOPED_TRACE(
        fmt::format("{}\n{} assuming {}", kripke.text(), in_our_syntax(formula), in_our_syntax(assumed)));
    const auto ask = [&](EngineKind engine, std::optional<std::uint64_t> depth) {
      return verified(kripke.text(), in_our_syntax(formula), {engine, {in_our_syntax(assumed)}, depth});
    };
    const VerificationResult exhaustive = ask(EngineKind::Explicit, {});
    EXPECT_EQ(exhaustive.verdict == VerificationVerdict::Violated,
              kripke.has_counterexample({0}, assumed, formula));
    expect_agreement(exhaustive, ask(EngineKind::Induction, 7), 7);
    ++counts[exhaustive.verdict];
  }
  EXPECT_GT(counts[VerificationVerdict::Holds], 20);
  EXPECT_GT(counts[VerificationVerdict::Violated], 20);
}

std::size_t count_states(const std::string& text) {
  const ir::Model model = languages::load_model({.model = {"model.prism", text}})->lower({}, {}).model;
  std::set<ir::State> seen{model.initial_state()};
  simulation::TransitionEvaluator transitions(model, model.commands());
  for (std::vector<ir::State> open{model.initial_state()}; !open.empty();) {
    const ir::State state = std::move(open.back());
    open.pop_back();
    transitions.enter_state(state);
    transitions.for_each_successor([&](ir::StateView next, double) {
      if (seen.emplace(next.begin(), next.end()).second) open.emplace_back(next.begin(), next.end());
      return true;
    });
  }
  return seen.size();
}

TEST(VerifyAgreement, OnRandomPrismModelsWithTheInterpreter) {
  for (unsigned seed = 0; seed < seeds(20); ++seed) {
    const std::string model = random_model(seed, seed % 2 == 1, false).model;
    SCOPED_TRACE(model);
    EXPECT_EQ(verified(model, "G x0 < 5").statistics.states, count_states(model));
    const std::string property = fmt::format("G (x0 = {} => X !b0)", seed % 5);
    expect_agreement(verified(model, property), verified(model, property, {EngineKind::Induction, {}, 4}), 4);
  }
}

TEST(VerifyAgreement, OnRandomRequirements) {
  unsigned violations = 0;
  for (unsigned seed = 0; seed < seeds(15); ++seed) {
    const std::string model = random_finite_requirements(seed);
    for (const char* property : {"G !fault", "G (n != 2 || cells[1] != 1 || fault)"}) {
      SCOPED_TRACE(model + property);
      const VerificationResult exhaustive = verified(model, property, {EngineKind::Explicit, {}, 4});
      expect_agreement(exhaustive, verified(model, property, {EngineKind::Bmc, {}, 4}), 4);
      EXPECT_NE(exhaustive.unknown_reason, UnknownReason::Error);
      violations += exhaustive.verdict == VerificationVerdict::Violated ? 1 : 0;
    }
  }
  EXPECT_GT(violations, 2);
}

}  // namespace
}  // namespace assay::test
