#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "kernel/logic/monitor.h"
#include "kernel/logic/trace_semantics.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/kernel_compiler.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "kernel/support/diagnostic.h"
#include "tests/support/ltl_oracle.h"
#include "tests/support/outcomes.h"

namespace assay::test {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::VarId;
using simulation::RunVerdict;

constexpr unsigned letter_count = 1U << atom_count;
const Ltl a{'a'};
const Ltl b{'b'};
const Ltl c{'c'};

Ltl whenever(const Ltl& cause, const Ltl& effect, unsigned latest = Ltl::unbounded) {
  return {'G', {{'|', {{'!', {cause}}, effect}}}, 0, latest};
}

ir::Model model_with_atoms(unsigned first_letter) {
  ir::Model model;
  for (unsigned i = 0; i < atom_count; ++i)
    model.add({"atom", Type::Bool, {0, 1}, static_cast<ir::Value>((first_letter >> i) & 1U)});
  return model;
}

/// Atoms change at different rates, so that both short and long windows see both verdicts.
double flip_chance(unsigned atom, double pace) { return pace / (1U << atom); }

ir::Model faulting_script(double pace, double fault_chance) {
  ir::Model model = model_with_atoms(0);
  ir::ExprPool& pool = model.expressions;
  const VarId coin = model.add({"coin", Type::Bool, {0, 1}});
  const auto toss = [&](double chance) {
    return ir::Statement{ir::Draw{coin, ir::DrawDistribution::Bernoulli, pool.real(chance)}};
  };
  const auto procedure = [&](const auto& chance) {
    ir::Block body;
    for (unsigned i = 0; i < atom_count; ++i) {
      body.push_back(toss(chance(i)));
      body.push_back({ir::Assignment{
          VarId{i}, pool.binary(BinaryOp::NotEqual, model.read(VarId{i}), model.read(coin))}});
    }
    body.push_back(toss(fault_chance));
    body.push_back({ir::Check{pool.negation(model.read(coin)), "bad luck"}});
    return model.add(ir::Procedure{"flip", body});
  };
  model.behaviour = ir::Script{procedure([](unsigned) { return 0.5; }),
                               procedure([&](unsigned i) { return flip_chance(i, pace); }),
                               model.add({"fault", Type::Bool, {0, 1}})};
  return model;
}

void add_command(ir::Model& model, ir::Command command) {
  ir::GuardedCommands& commands = model.commands();
  commands.choices.parts.push_back(commands.add(std::move(command)));
  commands.choice_actions.push_back(ir::silent_action);
}

ir::Model deadlocking_chain(unsigned first_letter, double pace, double stop_chance) {
  ir::Model model = model_with_atoms(first_letter);
  ir::ExprPool& pool = model.expressions;
  const VarId stopped = model.add({"stopped", Type::Bool, {0, 1}});
  ir::Command command{pool.negation(model.read(stopped)),
                      {{pool.real(stop_chance), {{stopped, pool.boolean(true)}}}}};
  double rest = 1 - stop_chance;
  for (unsigned i = 0; i < atom_count; ++i) {
    rest -= flip_chance(i, pace);
    command.branches.push_back(
        {pool.real(flip_chance(i, pace)), {{VarId{i}, pool.negation(model.read(VarId{i}))}}});
  }
  command.branches.push_back({pool.real(rest)});
  add_command(model, command);
  return model;
}

/// Its only run is the word.
ir::Model chain_along(const Word& word) {
  ir::Model model = model_with_atoms(word.letters.front());
  ir::ExprPool& pool = model.expressions;
  const auto number = [&](std::size_t value) { return pool.constant(Type::Int, static_cast<double>(value)); };
  const VarId place = model.add({"place", Type::Int, {0, static_cast<double>(word.letters.size())}});
  for (std::size_t from = 0; from < word.letters.size(); ++from) {
    const std::size_t to = from + 1 < word.letters.size() ? from + 1 : *word.loop;
    ir::Branch branch{pool.real(1), {{place, number(to)}}};
    for (unsigned i = 0; i < atom_count; ++i)
      branch.update.push_back({VarId{i}, pool.boolean(((word.letters[to] >> i) & 1U) != 0)});
    add_command(model, {pool.binary(BinaryOp::Equal, model.read(place), number(from)), {branch}});
  }
  return model;
}

Word random_lasso(std::mt19937& random) {
  Word word{std::vector<unsigned>(1 + random() % 12)};
  for (unsigned& letter : word.letters) letter = random() % letter_count;
  word.loop = random() % word.letters.size();
  return word;
}

std::vector<Ltl> random_formulas(std::mt19937& random, std::size_t count, unsigned depth,
                                 unsigned max_bound) {
  std::vector<Ltl> formulas(count);
  for (Ltl& formula : formulas) formula = random_ltl(random, depth, max_bound);
  return formulas;
}

RunVerdict verdict_of(const Ltl& formula, const Word& word, logic::Horizon horizon = {}) {
  const std::optional<bool> truth = horizon ? judge(formula, word, *horizon) : judge(formula, word).front();
  if (!truth) return RunVerdict::Undecided;
  return *truth ? RunVerdict::Satisfied : RunVerdict::Violated;
}

/// A model with a monitor for each of some formulas.
class Trial {
 public:
  Trial(const ir::Model& model, const std::vector<Ltl>& formulas, logic::Horizon horizon)
      : program_(model), bare_(model), formulas_(formulas), horizon_(horizon) {
    // No formula here has bounds that add up to so much.
    logic::add_horizon_monitor(bare_, horizon ? logic::Horizon(2 * *horizon + 200) : std::nullopt);
    for (const Ltl& formula : formulas) {
      SCOPED_TRACE(to_text(formula));
      logic::add_monitor(program_, {lower(formula, program_.model)}, horizon, {});
    }
  }

  const ir::Program& program() const { return program_; }

  Outcomes interpret(const simulation::RunRules& rules, std::uint64_t runs) const {
    simulation::Interpreter interpreter(program_, rules);
    return simulate(interpreter, std::vector(formulas_.size(), true), runs);
  }

  Outcomes compile_and_run(const simulation::RunRules& rules, std::uint64_t runs) const {
    const jit::SimulationKernel kernel = jit::KernelCompiler().compile(program_, {}, 4);
    jit::SimdSimulator lanes(kernel, program_, rules);
    return simulate(lanes, std::vector(formulas_.size(), true), runs);
  }

  /// For runs that end by themselves.
  void expect_truth(const simulation::RunRules& rules, const Outcomes& outcomes) const {
    for (const auto& [run, seen] : outcomes) {
      const Word word = word_of(rules, run);
      for (std::size_t i = 0; i < formulas_.size(); ++i) {
        ASSERT_EQ(name_of(seen[i].verdict), name_of(verdict_of(formulas_[i], word, horizon_)))
            << fmt::format("{} with horizon {} on {}, {}", to_text(formulas_[i]),
                           horizon_ ? std::to_string(*horizon_) : "none", fmt::join(word.letters, ""),
                           word.loop ? "for ever" : "and a fault");
      }
    }
  }

 private:
  Word word_of(const simulation::RunRules& rules, std::uint64_t run) const {
    Word word;
    const simulation::RunRecord record =
        simulation::Interpreter(bare_, rules).run({run}, {true}, [&](const simulation::VisitedState& visit) {
          unsigned& letter = word.letters.emplace_back();
          for (unsigned i = 0; i < atom_count; ++i) letter |= visit.state[i] != 0 ? 1U << i : 0;
        });
    if (!record.fault) word.loop = word.letters.size() - 1;
    return word;
  }

  ir::Program program_, bare_;
  std::vector<Ltl> formulas_;
  logic::Horizon horizon_;
};

/// Takes turns at scripts and chains, with and without a horizon, and at short and long windows.
Trial random_trial(std::uint32_t seed, std::size_t formula_count) {
  std::mt19937 random(seed);
  const unsigned max_bound = seed % 3 == 0 ? 3 : 12;
  const double pace = seed % 5 < 2 ? 0.5 : 0.2;
  const logic::Horizon horizon = seed % 4 < 2 ? logic::Horizon(random() % 50) : std::nullopt;
  const ir::Model model =
      seed % 2 == 0 ? faulting_script(pace, 0.025) : deadlocking_chain(random() % letter_count, pace, 0.025);
  std::vector<Ltl> formulas = random_formulas(random, formula_count, 3, max_bound);
  // Windows that overlap so much are too many for timers, and few random formulas have them.
  for (std::size_t i = 0; i < formulas.size(); i += 2) {
    const Ltl effect{'F', {{'&', {c, random_ltl(random, 2, max_bound)}}}, 7, 7 + max_bound};
    formulas[i] = whenever(b, effect, 8);
  }
  return {model, formulas, horizon};
}

TEST(FormulaMonitors, AgreeWithTheDefinitionInTheInterpreter) {
  for (std::uint32_t seed = 0; seed < 120 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial = random_trial(seed, 12);
    trial.expect_truth({seed}, trial.interpret({seed}, 25));
  }
}

TEST(FormulaMonitors, AgreeWithTheDefinitionInCompiledLanes) {
  for (std::uint32_t seed = 100; seed < 108 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Trial trial = random_trial(seed, 5);
    const Outcomes outcomes = trial.compile_and_run({seed}, 60);
    trial.expect_truth({seed}, outcomes);
    EXPECT_EQ(outcomes, trial.interpret({seed}, 60));
  }
}

TEST(FormulaMonitors, AreNeverWrongAboutARunThatCirclesForEver) {
  std::size_t trapped = 0;
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Word word = random_lasso(random);
    const std::vector<Ltl> formulas = random_formulas(random, 10, 3, seed % 2 == 0 ? 0 : 3);
    const Trial trial(chain_along(word), formulas, {});
    const simulation::RunRules rules{seed, 600};
    const Outcomes outcomes = trial.interpret(rules, 1);
    if (seed % 50 == 0) {
      EXPECT_EQ(trial.compile_and_run(rules, 1), outcomes);
    }
    for (std::size_t i = 0; i < formulas.size(); ++i) {
      const simulation::RunOutcome& outcome = outcomes.at(0)[i];
      if (outcome.verdict == RunVerdict::Undecided) continue;
      ASSERT_EQ(name_of(outcome.verdict), name_of(verdict_of(formulas[i], word)))
          << fmt::format("{} on {} from {}", to_text(formulas[i]), fmt::join(word.letters, ""), *word.loop);
      trapped += outcome.steps >= 256 ? 1 : 0;
    }
  }
  EXPECT_GT(trapped, 50);
}

TEST(FormulaMonitors, KeepWrittenBoundsPastAShortHorizon) {
  for (std::uint32_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    const Word word = random_lasso(random);
    const std::vector<Ltl> formulas = random_formulas(random, 10, 3, 3);
    const auto horizon = static_cast<std::uint32_t>(random() % 6);
    const Outcomes outcomes = Trial(chain_along(word), formulas, horizon).interpret({seed}, 1);
    for (std::size_t i = 0; i < formulas.size(); ++i) {
      ASSERT_EQ(name_of(outcomes.at(0)[i].verdict), name_of(verdict_of(formulas[i], word, horizon)))
          << fmt::format("{} with horizon {} on {} from {}", to_text(formulas[i]), horizon,
                         fmt::join(word.letters, ""), *word.loop);
    }
  }
}

TEST(FormulaMonitors, NeedOnlyAFewVariablesForLongWindowsThatBeginNow) {
  const std::vector<Ltl> formulas{whenever(a, {'F', {b}, 0, 2'000'000}),
                                  whenever(a, {'G', {b}, 0, 600'000}, 5'000'000),
                                  whenever(a, {'U', {b, c}, 0, 1'000'000}),
                                  {'F', {{'G', {a}, 0, 1'000'000}}, 3'000'000, 9'000'000}};
  for (const Ltl& formula : formulas) {
    const Trial trial(faulting_script(0.5, 0), {formula}, {});
    EXPECT_LE(trial.program().model.variables.size(), 15) << to_text(formula);
  }
}

TEST(FormulaMonitors, AgreeWithTheDefinitionOverLongWindows) {
  const std::vector<Ltl> formulas{
      whenever(a, {'F', {b}, 0, 200}),
      whenever({'&', {a, c}}, {'G', {{'|', {a, b}}}, 0, 60}, 150),
      whenever(a, {'F', {c}, 100, 400}),
      whenever(a, {'F', {{'&', {b, {'F', {c}, 0, 150}}}}, 0, 200}, 100),
      whenever(a, {'U', {{'F', {b}, 20, 90}, {'G', {c}, 0, 30}}, 0, 300}, 50),
      whenever(a, {'F', {{'U', {b, c}, 20, 80}}, 0, 200}, 50),
      whenever(a, {'F', {{'&', {b, {'G', {{'U', {b, c}}}, 0, 30}}}}, 0, 200}, 50),
  };
  const Trial trial(faulting_script(0.03, 0.001), formulas, 600);
  const Outcomes outcomes = trial.compile_and_run({1}, 30);
  trial.expect_truth({1}, outcomes);
  EXPECT_EQ(outcomes, trial.interpret({1}, 30));
}

TEST(Traces, AgreeWithTheDefinitionAtEveryStep) {
  for (std::uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    Word word = random_lasso(random);
    word.loop = word.letters.size() - 1;
    const Ltl formula = random_ltl(random, 4, 5);
    ir::Model model = model_with_atoms(0);
    const auto satisfies = [&](ir::ExprId condition, std::size_t step) {
      return evaluate(model.expressions, condition, model_with_atoms(word.letters[step]).initial_state()) !=
             0;
    };
    const std::vector<bool> truth =
        evaluate_on_trace(lower(formula, model), logic::LassoTrace{word.letters.size(), satisfies});
    ASSERT_TRUE(std::ranges::equal(judge(formula, word),
                                   std::vector<std::optional<bool>>(truth.begin(), truth.end())))
        << fmt::format("{} on {}", to_text(formula), fmt::join(word.letters, ""));
  }
}

}  // namespace
}  // namespace assay::test
