#include "kernel/verify/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/base/errors.h"
#include "kernel/logic/slicing.h"
#include "kernel/logic/trace.h"
#include "kernel/sim/executor.h"
#include "kernel/sim/transitions.h"

namespace assay::verify {
namespace {

/// A loop that was found for another problem may need several iterations before this problem's history
/// variables repeat.
constexpr std::size_t max_steps_of_laps = 100'000;

ir::Value plainest(ir::Distribution distribution, ir::Value parameter) {
  return distribution == ir::Distribution::Bernoulli && parameter >= 1 ? 1 : 0;
}

void add_atoms(const logic::Formula& formula, std::vector<logic::Formula>& atoms) {
  if (formula->operands.empty()) atoms.push_back(formula);
  for (const logic::Formula& operand : formula->operands) add_atoms(operand, atoms);
}

}  // namespace

Run::Run(const ir::Model& model, const logic::Problem& problem, const logic::Witness& witness)
    : Run(model, problem, witness,
          witness.loop_start ? relevant_carried(problem) : std::vector<ir::VarId>()) {}

Run::Run(const ir::Model& model, const logic::Problem& problem, const logic::Witness& witness,
         const std::vector<ir::VarId>& relevant)
    : model_(model), problem_(problem) {
  for (std::size_t step = 0; step < witness.loop_start.value_or(witness.steps.size()); ++step)
    replay_step(witness, step);
  if (witness.loop_start) close_loop(witness, relevant);
  if (!model.script) check_moves();
}

void Run::replay_step(const logic::Witness& witness, std::size_t step) {
  const std::vector<ir::UniformInput>& inputs = problem_.uniform_inputs;
  std::vector<std::optional<ir::Value>> stand_ins;
  if (step < witness.inputs.size() && witness.inputs[step].size() == inputs.size() && !inputs.empty()) {
    stand_ins.resize(problem_.model.variables.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      stand_ins[index(inputs[i].variable)] =
          nearest_value(problem_.model, inputs[i], witness.inputs[step][i]);
  }
  take_step(witness.steps[step], stand_ins);
}

void Run::take_step(const ir::Choices& choices, StandIns stand_ins) {
  if (fault_) return;
  const ir::Model& model = problem_.model;
  const bool is_first = steps_.empty();
  if (is_first && problem_.origin == logic::Origin::Anywhere) {
    steps_.push_back({choices, choices});
    return;
  }
  steps_.push_back({is_first ? model.initial_state() : steps_.back().state});
  Step& step = steps_.back();
  sim::Executor executor(model, step.state);
  executor.stand_in(stand_ins);
  sets_inputs_ =
      sets_inputs_ || std::ranges::any_of(problem_.uniform_inputs, [&](const ir::UniformInput& input) {
        return !stand_ins.empty() && stand_ins[index(input.variable)];
      });
  executor.leave_draws_to(
      [given = sim::following(choices)](ir::Distribution distribution, ir::Value parameter) {
        return given(distribution, parameter).value_or(plainest(distribution, parameter));
      });
  executor.report_draws_to([&step](ir::VarId drawn) { step.choices.push_back(step.state[index(drawn)]); });
  for (const ir::Block& block :
       {is_first ? problem_.start() : problem_.step(), is_first ? problem_.history.start : ir::Block{}}) {
    try {
      executor.execute(block, {});
    } catch (const sim::RunError& error) {
      step.state[index(model.script->fault)] = 1;
      if (!fault_) end_in(error);
    }
  }
  iterations_ += executor.take_iterations();
}

void Run::end_in(const sim::RunError& error) {
  fault_ = {.span = error.span,
            .message = error.what(),
            .notes = {fmt::format("in step {} of the run", steps_.size() - 1)},
            .severity = model_.script ? "fault" : "error"};
}

void Run::close_loop(const logic::Witness& witness, const std::vector<ir::VarId>& relevant) {
  std::map<ir::State, std::size_t> lap_starts;  // Keyed by the carried values before each iteration.
  for (const std::size_t end = witness.steps.size() + max_steps_of_laps; !fault_ && steps_.size() <= end;) {
    ir::State carried;
    for (const ir::VarId id : relevant) carried.push_back(steps_.back().state[index(id)]);
    const auto [lap, is_new] = lap_starts.try_emplace(std::move(carried), steps_.size());
    if (!is_new) {
      loop_start_ = lap->second;
      return;
    }
    for (std::size_t step = *witness.loop_start; step < witness.steps.size(); ++step)
      replay_step(witness, step);
  }
}

/// The script was generated from the moves, so this checks each step against the moves themselves.
void Run::check_moves() {
  const auto own = [&](std::size_t step) {
    return ir::StateView(steps_[step].state).first(model_.variables.size());
  };
  sim::Transitions transitions(model_);
  for (std::size_t step = 1; step < steps_.size(); ++step) {
    try {
      transitions.enter(own(step - 1));
      if (fault_ && step + 1 == steps_.size()) {
        transitions.for_each_successor([](ir::StateView, double) { return true; });
        return;
      }
      ir::State successor(own(step).begin(), own(step).end());
      steps_[step].action = transitions.complete(successor);
      ensure(steps_[step].action || (transitions.is_final() && std::ranges::equal(own(step - 1), own(step))),
             "a script has made a step that its moves cannot");
    } catch (const sim::RunError& error) {
      steps_.resize(step + 1);
      loop_start_.reset();
      end_in(error);
      fault_->notes = {fmt::format("after {} step{}, in the state", step - 1, step == 2 ? "" : "s"),
                       "  " + model_.describe(own(step - 1))};
    }
  }
}

/// A run without a loop is extended by a state in which every condition is unknown.
bool Run::holds(const logic::Formula& formula, bool is_favoured) const {
  const auto satisfies = [&](ir::ExprId condition, std::size_t step) -> std::optional<bool> {
    if (step == steps_.size()) return std::nullopt;
    try {
      return ir::evaluate(problem_.model.expressions, condition, steps_[step].state) != 0;
    } catch (const ir::EvaluationError&) {
      return std::nullopt;
    }
  };
  const logic::Trace trace{steps_.size() + (loop_start_ ? 0 : 1), satisfies,
                           loop_start_.value_or(steps_.size())};
  return logic::holds(formula, trace, is_favoured ? logic::Doubt::InFavour : logic::Doubt::Against);
}

bool Run::is_witness() const {
  return holds(problem_.goal, false) && holds(problem_.hypothesis, fault_.has_value());
}

std::optional<Diagnostic> Run::find_undefined() const {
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

logic::Witness Run::witness() const {
  logic::Witness witness{{}, loop_start_};
  for (const Step& step : steps_) {
    witness.steps.push_back(step.choices);
    if (!sets_inputs_) continue;
    std::vector<ir::Value>& values = witness.inputs.emplace_back();
    for (const ir::UniformInput& input : problem_.uniform_inputs)
      values.push_back(step.state[index(input.variable)]);
  }
  return witness;
}

std::string Run::story() const {
  const std::size_t width = std::to_string(steps_.size() - 1).size();
  std::string story;
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (step == loop_start_) story += "-- the rest repeats for ever\n";
    story += fmt::format("{:>{}}:", step, width);
    if (steps_[step].action > ir::silent_action) story += " [" + model_.actions[*steps_[step].action] + "]";
    for (std::size_t i = 0; i < model_.variables.size(); ++i) {
      const ir::Variable& variable = model_.variables[i];
      const ir::Value value = steps_[step].state[i];
      if (variable.is_declared() && (step == 0 || value != steps_[step - 1].state[i]))
        story += " " + variable.name + "=" + variable.spell(value);
    }
    story += fault_ && step + 1 == steps_.size() ? " -- " + fault_->message + "\n" : "\n";
  }
  return story;
}

logic::Witness with_dropped_draws(const ir::Model& model, const logic::Problem& problem,
                                  const std::vector<ir::VarId>& dropped, const logic::Witness& witness) {
  if (dropped.empty()) return witness;
  std::vector<std::optional<ir::Value>> zeros(problem.model.variables.size());
  for (const ir::VarId id : dropped) zeros[index(id)] = 0;
  Run run(model, problem);
  for (const ir::Choices& choices : witness.steps) run.take_step(choices, zeros);
  return {run.witness().steps, witness.loop_start};
}

}  // namespace assay::verify
