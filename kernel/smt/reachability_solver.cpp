#include "kernel/smt/reachability_solver.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "kernel/smt/symbolic_executor.h"

namespace assay::smt {
namespace {

// Work that Z3's own resource count leaves out.
constexpr double setup_effort = 0.017, effort_per_probe_query = 7e-4;
constexpr std::uint64_t max_memory = std::uint64_t{4} << 30U;

const std::atomic<bool> never_cancelled{false};

}  // namespace

/// Most of a large model is irrelevant to one query. So the constraint that a statement must not fail is
/// added lazily, once Z3 has returned a solution in which that statement fails.
class ReachabilitySolver::Impl {
 public:
  Impl(const ScannedModel& scanned, StartConstraints constraints, const SolverBudget& budget)
      : model_(scanned.model),
        substitutes_(std::move(constraints.substitutes)),
        budget_{max_memory, {}, budget.cancelled != nullptr ? budget.cancelled : &never_cancelled},
        session_(budget_, logic::Arithmetic::Float),
        context_(session_.context()),
        solver_(session_, budget.effort),
        encoding_(model_, solver_, scanned.uniform_draws),
        avoided_failures_(session_.fresh(context_.int_sort())),
        effort_(budget.effort) {
    std::map<std::pair<ir::Type, ir::Value>, z3::expr> numbers;
    start_.reserve(constraints.ranges.size());
    for (std::size_t i = 0; i < constraints.ranges.size(); ++i) {
      const ir::Range& range = constraints.ranges[i];
      const ir::Type type = model_.variables[i].type;
      if (!range.is_point()) {
        free_.push_back(static_cast<ir::VarId>(i));
        start_.push_back(solver_.any_value(model_.variables[i], range));
        continue;
      }
      auto number = numbers.find({type, range.low});
      if (number == numbers.end())
        number = numbers.emplace(std::pair(type, range.low), solver_.constant(type, range.low)).first;
      start_.push_back(number->second);
    }
    default_state_.reserve(constraints.ranges.size());
    for (const ir::Range& range : constraints.ranges) default_state_.push_back(range.low);
    for (const ir::ExprId fact : constraints.facts) solver_.add(evaluate(fact, start_));
  }

  void append(const ir::Block& step, const PartialAssignment& fixed_values,
              std::optional<ir::ExprId> assumption) try {
    SymbolicState& symbolic_state =
        states_.emplace_back(context_, states_.empty() ? start_ : states_.back().values);
    visits_.clear();
    const std::vector<bool> nothing_observed(start_.size());
    SymbolicExecutor executor(encoding_, nothing_observed, symbolic_state);
    executor.substitutes = substitutes_;
    executor.on_probe = [&](const ir::Probe& probe, const z3::expr& path_condition) {
      ProbeVisit visit{path_condition, failures_.size() + symbolic_state.failures.size()};
      for (const ir::VarId id : model_.expressions.variables_read(probe.watched))
        visit.values.emplace_back(id, symbolic_state.values[index(id)]);
      visits_[probe.site].push_back(std::move(visit));
    };
    executor.execute(step, context_.bool_val(true));
    std::ranges::copy(symbolic_state.failures, std::back_inserter(failures_));
    solver_.add(symbolic_state.draw_constraints);
    for (const auto& [id, value] : fixed_values)
      solver_.add(symbolic_state.values[index(id)] == solver_.constant(model_[id].type, value));
    if (assumption) solver_.add(evaluate(*assumption, symbolic_state.values));
  } catch (const SolverGaveUp&) {
    has_given_up_ = true;
  }

  SolverReply find(const ReachabilityGoal& goal, FaultPolicy fault_policy, const ConfirmCallback& confirms) {
    SolverReply reply{SolverAnswer::Undecided};
    if (has_given_up_) return reply;
    uncounted_ += effort_per_probe_query;
    try {
      const std::vector<GoalDisjunct> disjuncts = disjuncts_of(goal, fault_policy);
      z3::expr query = context_.bool_val(false);
      for (const GoalDisjunct& disjunct : disjuncts) rebind(query, either(query, disjunct.holds));
      while (std::optional<TermValuation> found = solver_.solve(query)) {
        const auto taken =
            std::ranges::find_if(disjuncts, [&](const GoalDisjunct& c) { return found->holds(c.holds); });
        if (taken == disjuncts.end()) return reply;
        reply.solution = read(*found, *taken);
        if (confirms(*reply.solution)) return {SolverAnswer::Confirmed, std::move(reply.solution)};
        if (!add_violated_constraints(*found)) return {SolverAnswer::Possible, std::move(reply.solution)};
      }
      return {SolverAnswer::Impossible};
    } catch (const SolverGaveUp&) {
      uncounted_ += effort_;
      return reply;
    } catch (const z3::exception&) {
      return reply;
    }
  }

  std::optional<std::set<ir::SiteId>> passable_sites() const {
    if (has_given_up_) return std::nullopt;
    std::set<ir::SiteId> sites;
    for (const auto& [site, visits] : visits_) {
      if (!visits.empty()) sites.insert(site);
    }
    return sites;
  }

  double spent() const { return setup_effort + uncounted_ + solver_.spent(); }

 private:
  /// One point in the symbolic execution at which the code may pass a probe.
  struct ProbeVisit {
    z3::expr path_condition;
    std::size_t failures_before;
    std::vector<std::pair<ir::VarId, z3::expr>> values;
  };

  /// One way to reach the goal: one of its conditions, at one visit of that condition's probe.
  struct GoalDisjunct {
    ir::ProbeCondition probe_condition;
    const ProbeVisit* visit;
    z3::expr holds;
  };

  z3::expr evaluate(ir::ExprId condition, const SymbolicValues& values) {
    ExpressionEncoder encoder(encoding_, values);
    const EncodedExpr& term = encoder(condition);
    return both(negation(term.fails), term.value);
  }

  z3::expr count(std::size_t number) { return context_.int_val(static_cast<std::uint64_t>(number)); }

  std::vector<GoalDisjunct> disjuncts_of(const ReachabilityGoal& goal, FaultPolicy fault_policy) {
    std::vector<GoalDisjunct> disjuncts;
    for (const ir::ProbeCondition& probe_condition : goal) {
      for (const ProbeVisit& visit : visits_[probe_condition.site]) {
        if (probe_values_.empty()) probe_values_ = start_;
        for (const auto& [id, value] : visit.values) probe_values_[index(id)] = value;
        const z3::expr avoids_failures =
            avoided_failures_ >=
            count(fault_policy == FaultPolicy::AllowLaterFault ? visit.failures_before : failures_.size());
        disjuncts.push_back(
            {probe_condition, &visit,
             both(both(visit.path_condition, evaluate(probe_condition.condition, probe_values_)),
                  avoids_failures)});
      }
    }
    return disjuncts;
  }

  /// Asserts the no-failure constraints that the solution violates. Returns whether there were any.
  bool add_violated_constraints(TermValuation& found) {
    bool has_learnt = false;
    for (std::size_t i = 0; i < failures_.size(); ++i) {
      const z3::expr rule = avoided_failures_ <= count(i) || !failures_[i];
      if (found.holds(rule) || !asserted_failures_.insert(i).second) continue;
      solver_.add(rule);
      has_learnt = true;
    }
    return has_learnt;
  }

  ProbeSolution read(TermValuation& found, const GoalDisjunct& disjunct) const {
    const auto value_of = [&](ir::VarId id, const z3::expr& term) {
      // Adding 0.0 turns -0.0 into 0.0.
      const ir::Value value = found[term] + 0.0;
      return model_[id].is_single_precision ? *ir::apply(ir::UnaryOp::ToSingle, ir::Type::Real, value)
                                            : value;
    };
    ProbeSolution solution{default_state_, {}, disjunct.probe_condition};
    for (const ir::VarId id : free_) solution.start[index(id)] = value_of(id, start_[index(id)]);
    for (const SymbolicState& symbolic_state : states_) {
      ProbeSolution::SolutionStep& step = solution.steps.emplace_back();
      for (const SymbolicState::SymbolicDraw& draw : std::views::reverse(symbolic_state.draws)) {
        if (found.holds(draw.is_made)) step.draws.emplace_back(draw.variable, found[draw.variate] + 0.0);
      }
      for (std::uint32_t i = 0; i < start_.size(); ++i) {
        if (model_.variables[i].role == ir::Role::Input)
          step.inputs.emplace_back(ir::VarId{i}, value_of(ir::VarId{i}, symbolic_state.values[i]));
      }
    }
    const PartialAssignment& draws = solution.steps.back().draws;
    for (const auto& [id, value] : disjunct.visit->values) {
      // For a uniform draw, the terms hold the scaled value, but the interpreter holds the variate in [0, 1].
      const auto variate = std::ranges::find(draws, id, &PartialAssignment::value_type::first);
      const bool is_scaled = variate != draws.end() && encoding_.uniform_draws.contains(id);
      solution.watched_values.emplace_back(id, is_scaled ? variate->second : value_of(id, value));
    }
    return solution;
  }

  const ir::Model& model_;
  std::map<ir::ProcedureId, const ir::Block*> substitutes_;
  logic::SearchBudget budget_;
  Z3Session session_;
  z3::context& context_;
  FloatingPointSolver solver_;
  ModelEncoding encoding_;
  z3::expr avoided_failures_;  // An int n, such that none of the first n `failures_` happens.
  SymbolicValues start_, probe_values_;
  ir::State default_state_;
  std::vector<ir::VarId> free_;  // The variables whose values at the start are not fixed.
  std::deque<SymbolicState> states_;
  std::vector<z3::expr> failures_;
  std::map<ir::SiteId, std::vector<ProbeVisit>> visits_;
  std::set<std::size_t> asserted_failures_;  // Indices into `failures_`.
  bool has_given_up_ = false;
  double effort_, uncounted_ = 0;
};

ReachabilitySolver::ReachabilitySolver(const ScannedModel& scanned, StartConstraints constraints,
                                       const SolverBudget& budget)
    : impl_(std::make_unique<Impl>(scanned, std::move(constraints), budget)) {}

ReachabilitySolver::~ReachabilitySolver() = default;

void ReachabilitySolver::append(const ir::Block& step, const PartialAssignment& fixed_values,
                                std::optional<ir::ExprId> assumption) {
  impl_->append(step, fixed_values, assumption);
}

ReachabilitySolver::SolverReply ReachabilitySolver::find(const ReachabilityGoal& goal,
                                                         FaultPolicy fault_policy,
                                                         const ConfirmCallback& confirms) {
  return impl_->find(goal, fault_policy, confirms);
}

std::optional<std::set<ir::SiteId>> ReachabilitySolver::passable_sites() const {
  return impl_->passable_sites();
}

double ReachabilitySolver::spent() const { return impl_->spent(); }

}  // namespace assay::smt
