#include "kernel/requirements/testgen/unit_solver.h"

#include <algorithm>
#include <utility>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/requirements/reachability/branch_distance.h"

namespace assay::testgen {
namespace {

using reachability::FlowAbstraction;
using reachability::ReachabilityGoal;
using smt::ReachabilitySolver;
using Owner = InstrumentedModel::Owner;

constexpr double local_search_work = 5e6;
constexpr double max_observability_tries = 200;
constexpr double default_magnitude = 10;  // The scale of random changes to a value with a wide range.

}  // namespace

ir::ProcedureId unit_of(const InstrumentedModel& instrumented, const Owner& owner) {
  return owner.kind == Owner::Kind::Module ? *instrumented.modules[owner.index].procedure
                                           : instrumented.instances[instrumented.instance_of(owner)].tick;
}

TestedUnit::TestedUnit(const InstrumentedModel& instrumented, ir::ProcedureId procedure,
                       const reachability::FactIndex& facts)
    : code(reachability::call_of(procedure)),
      footprint(instrumented, code, facts),
      operations(interpreter_operations(instrumented.model, code)) {}

UnitSolver::UnitSolver(const TestBinding& binding, const smt::ScannedModel& scanned, const Decision& decision,
                       const TestedUnit& unit, std::vector<ir::Range> ranges,
                       const smt::SolverBudget& solver_budget)
    : binding_(binding),
      scanned_(scanned),
      model_(scanned.model),
      decision_(decision),
      solver_budget_(solver_budget),
      code_(unit.code),
      footprint_(unit.footprint),
      ranges_(std::move(ranges)),
      runner_(model_),
      max_evaluations_(std::min(local_search_work / unit.operations, 2000.0) + 20) {
  const InstrumentedModel& instrumented = binding.instrumented_model();
  if (decision.owner.kind == Owner::Kind::Mode) {
    const InstrumentedModel::Mode& mode = instrumented.modes[decision.owner.index];
    ranges_[index(*instrumented.instances[mode.instance].mode)] = {static_cast<double>(mode.first_leaf),
                                                                   static_cast<double>(mode.last_leaf)};
  }
  std::ranges::copy_if(footprint_.read, std::back_inserter(free_variables_),
                       [&](ir::VarId id) { return !ranges_[index(id)].is_point(); });
  for (const ir::Draw& draw : footprint_.draws) free_variables_.push_back(draw.variable);
}

ReachabilitySolver& UnitSolver::solver_for(FlowAbstraction flows) {
  if (binding_.instrumented_model().flows.empty()) flows = FlowAbstraction::Frozen;
  if (!solvers_.contains(flows))
    solvers_
        .try_emplace(flows, scanned_,
                     start_constraints(binding_.instrumented_model(), footprint_, ranges_, flows),
                     solver_budget_)
        .first->second.append(code_);
  return solvers_.at(flows);
}

/// Runs the code from the state, with the draws that the state holds. Returns whether the code has faulted.
bool UnitSolver::run(ir::StateView state) {
  reachability::PartialAssignment draws(footprint_.draws.size());
  std::ranges::transform(footprint_.draws, draws.begin(),
                         [&](const ir::Draw& d) { return std::pair(d.variable, state[index(d.variable)]); });
  runner_.restore(state);
  return runner_.run(code_, draws).has_value();
}

/// If `flips_decision` is set, the code continues as if the decision had the other outcome.
UnitSolver::CandidateScore UnitSolver::score_state(const ReachabilityGoal& reach_goal, ir::StateView state,
                                                   bool flips_decision) {
  --evaluations_left_;
  CandidateScore score;
  runner_.restore(state);
  if (!std::ranges::all_of(footprint_.facts, [&](ir::ExprId fact) { return runner_.holds(fact); }))
    return score;
  runner_.set_probe_callback([&](ir::SiteId site) {
    const auto probe_condition = std::ranges::find(reach_goal, site, &ir::ProbeCondition::site);
    if (probe_condition == reach_goal.end() || score.distance == 0) return;
    score.distance = std::min(
        score.distance,
        reachability::branch_distance(model_.expressions, probe_condition->condition, runner_.state()));
    if (score.distance > 0) return;
    const InstrumentedModel::Evaluation& evaluation =
        *std::ranges::find(decision_.evaluations, site, &InstrumentedModel::Evaluation::site);
    score.vector = vector_at(decision_, evaluation, runner_);
    if (flips_decision) runner_.set(evaluation.outcome_variable, 1 - runner_[evaluation.outcome_variable]);
  });
  const bool has_faulted = run(state);
  runner_.set_probe_callback({});
  score.is_invalid = has_faulted && (!may_fault_ || flips_decision);
  return score;
}

ir::Value UnitSolver::clamp_to_domain(ir::VarId id, ir::Value value) const {
  if (model_[id].type != ir::Type::Real || model_[id].is_integral) value = std::round(value) + 0.0;
  value = std::clamp(value, ranges_[index(id)].low, ranges_[index(id)].high);
  return model_[id].is_single_precision ? static_cast<float>(value) : value;
}

ir::State UnitSolver::guess_from(const std::optional<ReachabilitySolver::ProbeSolution>& solution) const {
  ir::State state = solution ? solution->start : model_.initial_state();
  for (const auto& [id, value] : solution ? solution->steps.front().draws : reachability::PartialAssignment{})
    state[index(id)] = value;
  for (const std::vector<ir::VarId>* variables : {&footprint_.read, &free_variables_}) {
    for (const ir::VarId id : *variables) state[index(id)] = clamp_to_domain(id, state[index(id)]);
  }
  return state;
}

/// The secant method on one variable: if a step reduces the distance, the slope predicts the rest of the way.
bool UnitSolver::secant_step(const ReachabilityGoal& reach_goal, ir::VarId id, ir::State& state,
                             CandidateScore& best) {
  const auto move_by = [&](double step) {
    const ir::Value old = std::exchange(state[index(id)], clamp_to_domain(id, state[index(id)] + step));
    if (state[index(id)] != old) {
      if (CandidateScore score = score_state(reach_goal, state); score.is_better_than(best)) {
        best = std::move(score);
        return true;
      }
    }
    state[index(id)] = old;
    return false;
  };
  const double size = std::abs(state[index(id)]);
  const double finest = model_[id].type != ir::Type::Real || model_[id].is_integral
                            ? 1
                            : std::max(size, 1e-3) * (model_[id].is_single_precision ? 0x1p-23 : 0x1p-52);
  const double before = best.distance;
  for (const double length : {before, before / 8, 1e-3 * std::max(size, 1.0), finest}) {
    for (const double step : {std::max(length, finest), -std::max(length, finest)}) {
      if (!std::isfinite(step) || !move_by(step)) continue;
      const double remaining = step * best.distance / (before - best.distance);
      if (best.distance > 0 && std::isfinite(remaining)) move_by(remaining);
      return true;
    }
  }
  return false;
}

void UnitSolver::perturb(ir::State& state, const std::vector<ir::VarId>& variables, double fraction) {
  for (const ir::VarId id : variables) {
    if (random_.uniform() >= fraction) continue;
    const ir::Range& range = ranges_[index(id)];
    const bool is_wide = range.high - range.low > 1e6;
    const double value = is_wide ? state[index(id)] + default_magnitude * random_.normal()
                                 : range.low + (range.high - range.low) * random_.uniform();
    state[index(id)] = clamp_to_domain(id, std::round(value * 100) / 100 + 0.0);
  }
}

/// A test is of little use if it expects the same values for both outcomes of the decision.
bool UnitSolver::is_outcome_observable(const ReachabilityGoal& reach_goal, ir::StateView state) {
  const bool faults_otherwise = score_state(reach_goal, state, true).is_invalid;
  const ir::State otherwise(runner_.state().begin(), runner_.state().end());
  return run(state) != faults_otherwise || std::ranges::any_of(footprint_.written, [&](ir::VarId id) {
           return binding_.is_observed(id) &&
                  std::abs(runner_[id] - otherwise[index(id)]) > 1e-6 * std::max(std::abs(runner_[id]), 1.0);
         });
}

/// Improves one variable at a time until the goal is reached, and changes a few at random when that makes no
/// progress. It then looks nearby for a solution in which the decision's outcome is observable.
std::optional<UnitSolver::UnitTestInput> UnitSolver::local_search(const ReachabilityGoal& reach_goal,
                                                                  ir::State state) {
  evaluations_left_ = max_evaluations_;
  CandidateScore best = score_state(reach_goal, state);
  while (!best.is_solution() && evaluations_left_ > 0) {
    bool has_gained = false;
    for (auto id = free_variables_.begin();
         id != free_variables_.end() && !best.is_solution() && evaluations_left_ > 0; ++id) {
      while (!best.is_solution() && evaluations_left_ > 0 && secant_step(reach_goal, *id, state, best))
        has_gained = true;
    }
    for (int i = 0; i < 20 && !has_gained && !best.is_solution(); ++i) {
      ir::State other = state;
      perturb(other, free_variables_, 2.0 / static_cast<double>(free_variables_.size() + 1));
      if (CandidateScore score = score_state(reach_goal, other); !best.is_better_than(score))
        std::tie(state, best) = std::pair(other, score);
    }
  }
  if (!best.is_solution()) return std::nullopt;

  std::vector<ir::VarId> variables = free_variables_;
  std::ranges::set_difference(footprint_.written, footprint_.read, std::back_inserter(variables));
  if (is_outcome_observable(reach_goal, state)) return UnitTestInput{state, best.vector};
  for (evaluations_left_ = std::min(max_evaluations_, max_observability_tries); evaluations_left_ > 0;) {
    ir::State other = state;
    perturb(other, variables, random_.uniform());
    if (const CandidateScore score = score_state(reach_goal, other);
        score.is_solution() && is_outcome_observable(reach_goal, other))
      return UnitTestInput{other, score.vector};
  }
  return UnitTestInput{state, best.vector};
}

UnitSolver::UnitSolverResult UnitSolver::find(const ReachabilityGoal& reach_goal) {
  const auto confirms = [&](const ReachabilitySolver::ProbeSolution& solution) {
    return score_state(reach_goal, guess_from(solution)).is_solution();
  };
  for (const ReachabilitySolver::FaultPolicy fault_policy :
       {ReachabilitySolver::FaultPolicy::ForbidFault, ReachabilitySolver::FaultPolicy::AllowLaterFault}) {
    may_fault_ = fault_policy == ReachabilitySolver::FaultPolicy::AllowLaterFault;
    // Z3 first assumes that differential equations change nothing, which gives good guesses. Only the
    // over-approximation (`Havoc`) can prove that the goal is impossible.
    ReachabilitySolver::SolverReply reply =
        solver_for(FlowAbstraction::Frozen).find(reach_goal, fault_policy, confirms);
    if (reply.answer == ReachabilitySolver::SolverAnswer::Impossible &&
        !binding_.instrumented_model().flows.empty())
      reply = solver_for(FlowAbstraction::Havoc).find(reach_goal, fault_policy, confirms);
    if (reply.answer == ReachabilitySolver::SolverAnswer::Impossible && may_fault_)
      return {std::nullopt, true};
    if (reply.answer == ReachabilitySolver::SolverAnswer::Impossible) continue;
    if (std::optional<UnitTestInput> input = local_search(reach_goal, guess_from(reply.solution)))
      return {std::move(input)};
  }
  return {};
}

bool UnitSolver::is_impossible(const ReachabilityGoal& reach_goal) {
  return solver_for(FlowAbstraction::Havoc)
             .find(reach_goal, ReachabilitySolver::FaultPolicy::AllowLaterFault,
                   [](const ReachabilitySolver::ProbeSolution&) { return false; })
             .answer == ReachabilitySolver::SolverAnswer::Impossible;
}

TestCase UnitSolver::record(const UnitTestInput& input) {
  const InstrumentedModel& instrumented = binding_.instrumented_model();
  const bool is_call = decision_.owner.kind == Owner::Kind::Module;
  TestStep step{.faults = run(input.state)};
  auto next_read = footprint_.read.begin();
  for (std::uint32_t i = 0; i < input.state.size(); ++i) {
    const ir::VarId id{i};
    const bool is_read = next_read != footprint_.read.end() && *next_read == id;
    if (is_read) ++next_read;
    if ((is_read && model_[id].is_declared()) ||
        (input.state[i] != runner_.initial_state()[i] && model_[id].role != ir::Role::Scratch))
      step.inputs.push_back(binding_.to_named_value(id, input.state[i]));
  }
  std::ranges::copy(binding_.name_draws(runner_.drawn()), std::back_inserter(step.inputs));
  for (const ir::VarId id : footprint_.written) {
    if (binding_.is_observed(id)) step.expected.push_back(binding_.to_named_value(id, runner_[id]));
  }
  return {.kind = is_call ? TestCase::Kind::Call : TestCase::Kind::Tick,
          .subject = is_call ? instrumented.name_of(decision_.owner)
                             : instrumented.instances[instrumented.instance_of(decision_.owner)].name,
          .steps = {std::move(step)},
          .conditions = input.vector,
          .outcome = *value_of(decision_.condition_tree, input.vector)};
}

}  // namespace assay::testgen
