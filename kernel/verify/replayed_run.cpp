#include "kernel/verify/replayed_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/logic/slicing.h"
#include "kernel/logic/trace_semantics.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/simulation/transition_evaluator.h"
#include "kernel/support/errors.h"

namespace assay::verify {
namespace {

/// A loop that was found for another problem may need several iterations before this problem's history
/// variables repeat.
constexpr std::size_t max_loop_unrolling_steps = 100'000;

ir::Value default_draw(ir::DrawDistribution distribution, ir::Value parameter) {
  return distribution == ir::DrawDistribution::Bernoulli && parameter >= 1 ? 1 : 0;
}

void add_atoms(const logic::Formula& formula, std::vector<logic::Formula>& atoms) {
  if (formula->operands.empty()) atoms.push_back(formula);
  for (const logic::Formula& operand : formula->operands) add_atoms(operand, atoms);
}

bool is_same_state(const ir::Model& model, ir::StateView a, ir::StateView b) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i] && model.variables[i].role != ir::Role::Transient) return false;
  }
  return true;
}

}  // namespace

ReplayedRun::ReplayedRun(const ir::Model& model, const logic::SearchProblem& problem,
                         const logic::Witness& witness)
    : ReplayedRun(model, problem, witness,
                  witness.loop_start ? carried_variables_in_cone(problem) : std::vector<ir::VarId>()) {}

ReplayedRun::ReplayedRun(const ir::Model& model, const logic::SearchProblem& problem,
                         const logic::Witness& witness, const std::vector<ir::VarId>& relevant)
    : model_(model), problem_(problem) {
  for (std::size_t step = 0; step < witness.loop_start.value_or(witness.steps.size()); ++step)
    replay_step(witness, step);
  if (witness.loop_start) close_loop(witness, relevant);
  if (const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour)) check_moves(*commands);
}

void ReplayedRun::replay_step(const logic::Witness& witness, std::size_t step) {
  const std::vector<ir::UniformInput>& inputs = problem_.uniform_inputs;
  std::vector<std::optional<ir::Value>> overrides;
  if (step < witness.inputs.size() && witness.inputs[step].size() == inputs.size() && !inputs.empty()) {
    overrides.resize(problem_.model.variables.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      overrides[index(inputs[i].variable)] =
          nearest_value(problem_.model, inputs[i], witness.inputs[step][i]);
  }
  take_step(witness.steps[step], overrides);
}

void ReplayedRun::take_step(const ir::DrawValues& choices, InputOverrides overrides) {
  if (fault_) return;
  const ir::Model& model = problem_.model;
  const bool is_first = steps_.empty();
  if (is_first && problem_.origin == logic::SearchOrigin::AnyState) {
    steps_.push_back({choices, choices});
    return;
  }
  steps_.push_back({is_first ? model.initial_state() : steps_.back().state});
  ReplayedStep& step = steps_.back();
  simulation::StatementExecutor executor(model, step.state);
  executor.set_input_overrides(overrides);
  sets_inputs_ =
      sets_inputs_ || std::ranges::any_of(problem_.uniform_inputs, [&](const ir::UniformInput& input) {
        return !overrides.empty() && overrides[index(input.variable)];
      });
  executor.set_draw_chooser(
      [given = simulation::replay_choices(choices)](ir::DrawDistribution distribution, ir::Value parameter) {
        return given(distribution, parameter).value_or(default_draw(distribution, parameter));
      });
  executor.set_draw_callback([&step](ir::VarId drawn) { step.choices.push_back(step.state[index(drawn)]); });
  for (const ir::Block& block :
       {is_first ? problem_.start() : problem_.step(), is_first ? problem_.history.start : ir::Block{}}) {
    try {
      executor.execute(block, {});
    } catch (const simulation::RunError& error) {
      step.state[index(model.script().fault)] = 1;
      if (!fault_) record_fault(error);
    }
  }
  iterations_ += executor.take_loop_iterations();
}

void ReplayedRun::record_fault(const simulation::RunError& error) {
  fault_ = {.span = error.span,
            .message = error.what(),
            .notes = {fmt::format("in step {} of the run", steps_.size() - 1)},
            .severity = model_.fault() ? "fault" : "error"};
}

/// Repeats the witness's loop until an iteration begins with the same relevant values as an earlier one.
void ReplayedRun::close_loop(const logic::Witness& witness, const std::vector<ir::VarId>& relevant) {
  std::map<ir::State, std::size_t> iteration_starts;  // Keyed by the carried values before each iteration.
  for (const std::size_t end = witness.steps.size() + max_loop_unrolling_steps;
       !fault_ && steps_.size() <= end;) {
    ir::State carried;
    for (const ir::VarId id : relevant) carried.push_back(steps_.back().state[index(id)]);
    const auto [iteration, is_new] = iteration_starts.try_emplace(std::move(carried), steps_.size());
    if (!is_new) {
      loop_start_ = iteration->second;
      return;
    }
    for (std::size_t step = *witness.loop_start; step < witness.steps.size(); ++step)
      replay_step(witness, step);
  }
}

/// The engines search a script that was generated from the guarded commands. So this checks that the commands
/// themselves can make each step, and records the step's action.
void ReplayedRun::check_moves(const ir::GuardedCommands& commands) {
  const auto model_state = [&](std::size_t step) {
    return ir::StateView(steps_[step].state).first(model_.variables.size());
  };
  simulation::TransitionEvaluator transitions(model_, commands);
  for (std::size_t step = 1; step < steps_.size(); ++step) {
    try {
      transitions.enter_state(model_state(step - 1));
      if (fault_ && step + 1 == steps_.size()) {
        transitions.for_each_successor([](ir::StateView, double) { return true; });
        return;
      }
      ir::State successor(model_state(step).begin(), model_state(step).end());
      steps_[step].action = transitions.complete_successor(successor);
      ensure(steps_[step].action || (transitions.is_absorbing() &&
                                     is_same_state(model_, model_state(step - 1), model_state(step))),
             "a script has made a step that its moves cannot");
    } catch (const simulation::RunError& error) {
      steps_.resize(step + 1);
      loop_start_.reset();
      record_fault(error);
      fault_->notes = {fmt::format("after {} step{}, in the state", step - 1, step == 2 ? "" : "s"),
                       "  " + model_.describe(model_state(step - 1))};
    }
  }
}

/// Evaluates the formula on the run. A run without a loop is extended by a state that repeats for ever, and
/// in which every condition is unknown. `is_optimistic` says whether an unknown result counts as true.
bool ReplayedRun::holds(const logic::Formula& formula, bool is_optimistic) const {
  const auto satisfies = [&](ir::ExprId condition, std::size_t step) -> std::optional<bool> {
    if (step == steps_.size()) return std::nullopt;
    try {
      return ir::evaluate(problem_.model.expressions, condition, steps_[step].state) != 0;
    } catch (const ir::EvaluationError&) {
      return std::nullopt;
    }
  };
  const logic::LassoTrace trace{steps_.size() + (loop_start_ ? 0 : 1), satisfies,
                                loop_start_.value_or(steps_.size())};
  return logic::holds(formula, trace,
                      is_optimistic ? logic::UnknownPolicy::Optimistic : logic::UnknownPolicy::Pessimistic);
}

bool ReplayedRun::is_witness() const {
  return holds(problem_.goal, false) && holds(problem_.hypothesis, fault_.has_value());
}

std::optional<Diagnostic> ReplayedRun::find_undefined() const {
  std::vector<logic::Formula> atoms;
  add_atoms(problem_.hypothesis && problem_.goal, atoms);
  for (std::size_t step = steps_.size(); step-- > 0;) {
    for (const logic::Formula& atom : atoms) {
      try {
        ir::evaluate(problem_.model.expressions, atom->condition, steps_[step].state);
      } catch (const ir::EvaluationError& error) {
        return Diagnostic{.span = atom->span,
                          .message = error.what(),
                          .notes = {fmt::format("in step {} of a run, in the state", step),
                                    "  " + problem_.model.describe(steps_[step].state)}};
      }
    }
  }
  return std::nullopt;
}

logic::Witness ReplayedRun::witness() const {
  logic::Witness witness{{}, loop_start_};
  for (const ReplayedStep& step : steps_) {
    witness.steps.push_back(step.choices);
    if (!sets_inputs_) continue;
    std::vector<ir::Value>& values = witness.inputs.emplace_back();
    for (const ir::UniformInput& input : problem_.uniform_inputs)
      values.push_back(step.state[index(input.variable)]);
  }
  return witness;
}

std::string ReplayedRun::trace_text() const {
  const std::size_t width = std::to_string(steps_.size() - 1).size();
  std::string text;
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (step == loop_start_) text += "-- the rest repeats for ever\n";
    text += fmt::format("{:>{}}:", step, width);
    if (steps_[step].action > ir::silent_action) text += " [" + model_.actions()[*steps_[step].action] + "]";
    for (std::size_t i = 0; i < model_.variables.size(); ++i) {
      const ir::Variable& variable = model_.variables[i];
      const ir::Value value = steps_[step].state[i];
      if (variable.is_declared() && (step == 0 || value != steps_[step - 1].state[i]))
        text += " " + variable.name + "=" + variable.format_value(value);
    }
    text += fault_ && step + 1 == steps_.size() ? " -- " + fault_->message + "\n" : "\n";
  }
  return text;
}

logic::Witness with_dropped_draws(const ir::Model& model, const logic::SearchProblem& problem,
                                  const std::vector<ir::VarId>& dropped, const logic::Witness& witness) {
  if (dropped.empty()) return witness;
  std::vector<std::optional<ir::Value>> zeros(problem.model.variables.size());
  for (const ir::VarId id : dropped) zeros[index(id)] = 0;
  ReplayedRun run(model, problem);
  for (const ir::DrawValues& choices : witness.steps) run.take_step(choices, zeros);
  return {run.witness().steps, witness.loop_start};
}

}  // namespace assay::verify
