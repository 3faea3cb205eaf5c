// Expands the states of a script, which is a model whose step is a block of statements. The step is run in
// the interpreter once for each outcome of its random draws, and the outcomes together form the only row of
// the state.

#include <map>

#include "kernel/ir/effects.h"
#include "kernel/numeric/algorithms/bounds.h"
#include "kernel/numeric/algorithms/budget.h"
#include "kernel/numeric/exploration/state_expander.h"
#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/statespace/draw_enumerator.h"

namespace assay::numeric {
namespace {

/// The variables that the next step or a query may read.
std::vector<ir::VarId> state_variables(const ExplorationPlan& plan, ir::VarId has_started) {
  const ir::Model& model = plan.model;
  const ir::Script& script = model.script();
  std::vector<ir::VarId> variables = model.expressions.variables_read(plan.observed);
  std::ranges::copy(carried_variables(model, model[script.start].body + plan.history.start,
                                      plan.history.advance + model[script.step].body, variables),
                    std::back_inserter(variables));
  variables.insert(variables.end(), {script.fault, has_started});
  std::ranges::sort(variables);
  variables.erase(std::ranges::unique(variables).begin(), variables.end());
  return variables;
}

class ScriptExpander final : public StateExpander {
 public:
  ScriptExpander(const ExplorationPlan& plan, const statespace::StateLayout& layout, ir::VarId has_started)
      : plan_(plan), model_(plan.model), layout_(layout), has_started_(has_started) {}

  void expand(std::span<const PackedWord* const> states, Expansions& out) override {
    ir::State source = model_.initial_state();
    for (const PackedWord* const packed : states) {
      layout_.unpack(packed, source);
      const StateStatus status = status_of(source);
      out.states.push_back({status, status == StateStatus::Expanded ? 1U : 0U});
      if (status == StateStatus::Expanded) append_row(source, out);
    }
  }

 private:
  StateStatus status_of(const ir::State& state) const try {
    if (state[index(has_started_)] == 0) return StateStatus::Expanded;
    if (state[index(model_.script().fault)] != 0) return StateStatus::Failed;
    return evaluate(model_.expressions, plan_.is_decided, state) != 0 ? StateStatus::Decided
                                                                      : StateStatus::Expanded;
  } catch (const ir::EvaluationError&) {
    return StateStatus::Failed;
  }

  double reward_in(const ir::State& state, const RewardStructure& structure) const try {
    double sum = 0;
    for (const logic::RewardItem& item : structure.items) {
      if (evaluate(model_.expressions, item.guard, state) == 0) continue;
      const double value = evaluate(model_.expressions, item.value, state);
      sum += value >= 0 && value <= ir::max_real ? value : NAN;
    }
    return sum;
  } catch (const ir::EvaluationError&) {
    return NAN;
  }

  /// Makes one step with the enumerator's current outcome, and returns the probability of that outcome.
  double step(ir::State& state, Expansions& out) {
    double probability = 1;
    std::size_t factors = 0;
    simulation::StatementExecutor executor(model_, state);
    executor.set_draw_chooser([&](ir::DrawDistribution distribution, ir::Value parameter) {
      const ir::Value drawn = outcomes_.choose(distribution, parameter);
      if (distribution == ir::DrawDistribution::UniformInt) {
        probability /= parameter;
      } else if (parameter > 0 && parameter < 1) {
        probability *= drawn != 0 ? parameter : 1 - parameter;
      }
      factors += 2;
      return drawn;
    });
    const ir::Script& script = model_.script();
    const bool has_started = std::exchange(state[index(has_started_)], 1) != 0;
    try {
      if (has_started) executor.execute(plan_.history.advance, {});
      executor.call(has_started ? script.step : script.start);
      if (!has_started) executor.execute(plan_.history.start, {});
    } catch (const simulation::RunError&) {
      state[index(script.fault)] = 1;
    }
    out.most_factors = std::max(out.most_factors, factors);
    out.operation_count +=
        model_.variables.size() + static_cast<std::size_t>(executor.take_loop_iterations());
    return probability;
  }

  void append_row(const ir::State& source, Expansions& out) {
    constexpr std::size_t max_outcomes = max_transitions_per_batch / batch_size;
    std::map<std::vector<PackedWord>, double> successors;
    std::vector<PackedWord> key(layout_.size());
    std::size_t count = 0;
    do {
      if (++count > max_outcomes) throw Unsupported("one of its steps has too many outcomes");
      ir::State state = source;
      const double probability = step(state, out);
      if (probability < min_probability) throw Unsupported("it has a probability below 1e-100");
      layout_.pack(state, key.data());
      successors[key] += probability;
    } while (outcomes_.advance());
    for (const auto& [successor, probability] : successors) {
      out.successors.insert(out.successors.end(), successor.begin(), successor.end());
      out.probabilities.push_back(probability);
    }
    out.most_factors = std::max(out.most_factors, count);
    out.row_sizes.push_back(static_cast<std::uint32_t>(successors.size()));
    for (const RewardStructure& structure : plan_.rewards)
      out.rewards.push_back(source[index(has_started_)] != 0 ? reward_in(source, structure) : 0);
  }

  const ExplorationPlan& plan_;
  const ir::Model& model_;
  const statespace::StateLayout& layout_;
  ir::VarId has_started_;
  statespace::DrawEnumerator outcomes_;
};

class ScriptSemantics final : public Semantics {
 public:
  ScriptSemantics(const ExplorationPlan& plan, ir::VarId has_started)
      : plan_(plan), has_started_(has_started), layout_(plan.model, state_variables(plan, has_started)) {}

  const statespace::StateLayout& layout() const override { return layout_; }
  std::unique_ptr<StateExpander> make_expander() const override {
    return std::make_unique<ScriptExpander>(plan_, layout_, has_started_);
  }
  Diagnostic explain_failure(const ir::State& state) const override {
    if (state[index(plan_.model.script().fault)] == 0) return {.message = "the property is undefined"};
    return {.message = "some runs end in a fault", .severity = "fault"};
  }

 private:
  const ExplorationPlan& plan_;
  ir::VarId has_started_;
  statespace::StateLayout layout_;
};

}  // namespace

std::unique_ptr<Semantics> make_script_semantics(const ExplorationPlan& plan, ir::VarId has_started) {
  const ir::Model& model = plan.model;
  const ir::Block all = model[model.script().start].body + model[model.script().step].body;
  for_each_reachable_statement(model, all, [](const ir::Statement& statement) {
    const auto* const draw = std::get_if<ir::Draw>(&statement.node);
    if (draw != nullptr && draw->distribution != ir::DrawDistribution::UniformInt &&
        draw->distribution != ir::DrawDistribution::Bernoulli)
      throw Unsupported("it draws real numbers");
  });
  return std::make_unique<ScriptSemantics>(plan, has_started);
}

}  // namespace assay::numeric
