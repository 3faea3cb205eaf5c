#include "kernel/smt/invariant_ranges.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/smt/linear_bounds.h"
#include "kernel/smt/tableau_encoding.h"
#include "kernel/support/errors.h"

// Abstract interpretation with interval widening, and with Z3 as the abstract transformer. A box of intervals
// grows until it contains the initial states and no step leaves it. A real whose interval grows too large is
// dropped from the box.

namespace assay::smt {
namespace {

/// An effort of 1 is about a second of Z3's work.
constexpr double effort_per_query = 0.1, total_effort = 1;
constexpr double effort_to_encode = 0.003;
/// A variable whose interval exceeds this range is treated as unbounded.
constexpr ir::Range useful_range{-0x1p400, 0x1p400};
// After this many widenings, a variable is probably in a feedback loop that amplifies it, so its interval is
// widened faster.
constexpr int slow_widenings = 6;

constexpr int max_narrowings = 8, max_doublings = 32;

/// Turns a tableau node into a Z3 term, for nodes that do not refer to the next state.
struct CurrentStateAlgebra : StateAlgebra {
  static Value next(logic::Obligation, logic::AcceptanceSet) { unreachable(); }
};

class WideningAnalysis {
 public:
  WideningAnalysis(Z3Session& session, const logic::SearchProblem& problem,
                   std::span<const std::uint32_t> assumed, const std::vector<ir::VarId>& reals,
                   std::vector<ir::Range> known)
      : session_(session), problem_(problem), assumed_(assumed), known_(std::move(known)) {
    for (const ir::VarId id : reals)
      intervals_.push_back({id, ir::Range::exactly(problem.model[id].initial)});
  }

  void widen_to_fixpoint() {
    for (const logic::SearchOrigin origin : {logic::SearchOrigin::Initial, logic::SearchOrigin::AnyState}) {
      while (!intervals_.empty() && widen_for(origin))
        std::erase_if(intervals_, [&](const VariableInterval& interval) {
          return !useful_range.contains(interval.range) ||
                 interval.range.contains(known_[index(interval.variable)]);
        });
    }
  }

  std::vector<ir::Range> ranges() const {
    std::vector<ir::Range> all = known_;
    for (const VariableInterval& interval : intervals_)
      all[index(interval.variable)] = clamp_range(interval.range, all[index(interval.variable)]);
    return all;
  }

 private:
  struct VariableInterval {
    ir::VarId variable;
    ir::Range range;
    int widenings = 0;
  };

  /// Widens the box if an initial state, or a step from the box, is outside it, and returns whether it did.
  /// The step is encoded anew each time, because the current box bounds its rounding errors by constants.
  bool widen_for(logic::SearchOrigin origin) {
    const bool is_step = origin == logic::SearchOrigin::AnyState;
    FloatingPointSolver solver(session_, effort_per_query);
    if (!spent_before_) spent_before_ = solver.spent();
    session_.uncounted_effort += effort_to_encode;
    if (solver.spent() > *spent_before_ + std::min(total_effort, session_.effort.value_or(total_effort) / 2))
      uses_z3_ = false;
    Unrolling run = is_step ? Unrolling(solver, problem_, ranges()) : Unrolling(solver, problem_);
    const Unrolling::UnrolledState& state = run[is_step ? 1 : 0];
    z3::expr is_inside = solver.context().bool_val(true);
    for (const VariableInterval& interval : intervals_) {
      const z3::expr& value = state.values[index(interval.variable)];
      if (!interval.range.contains(solver.reals().bounds_of(value).range))
        rebind(is_inside, both(is_inside, solver.is_within(value, ir::Type::Real, interval.range)));
    }
    if (is_inside.is_true()) return false;
    std::optional<TermValuation> escape;
    try {
      if (uses_z3_)
        escape =
            solver.solve(both(both(meets_assumptions(run[0]), meets_assumptions(state)), negation(is_inside)),
                         [&](TermValuation& execution) { return !execution.holds(is_inside); });
    } catch (const SolverGaveUp& gave_up) {
      if (gave_up.limit != logic::SearchLimit::Solver) throw;
      uses_z3_ = false;
    }
    if (uses_z3_ && !escape) return false;
    for (VariableInterval& interval : intervals_) {
      const z3::expr& value = state.values[index(interval.variable)];
      const ir::Range static_range = solver.reals().bounds_of(value).range;
      if (escape) widen(interval, escape->exact(value), static_range);
      if (escape) continue;
      for (const double end : {static_range.low, static_range.high})
        widen(interval, std::clamp(end, -ir::max_real, ir::max_real), static_range);
    }
    return true;
  }

  z3::expr meets_assumptions(const Unrolling::UnrolledState& state) const {
    CurrentStateAlgebra algebra{{state}};
    z3::expr all = negation(state.is_fault);
    for (const std::uint32_t node : assumed_)
      rebind(all, both(all, problem_.tableau.unfold({node}, algebra)));
    return all;
  }

  /// Extends the interval to contain the value. The new bound is 0 if that suffices, since many variables
  /// keep their sign, and otherwise a power of two with some margin. `static_range` is the value's range by
  /// interval arithmetic, which is the better guess after a few tries.
  static void widen(VariableInterval& interval, const mpq_class& value, const ir::Range& static_range) {
    if (value >= interval.range.low && value <= interval.range.high) return;
    const int doublings =
        std::min(1 << std::clamp(++interval.widenings - slow_widenings, 0, 8), max_doublings);
    const bool is_above = value > interval.range.high;
    const double guess =
        interval.widenings > 2 ? std::abs(is_above ? static_range.high : static_range.low) : 0;
    const double size = std::max({std::abs(to_double(value)), useful_range.contains(guess) ? guess : 0, 1.0});
    const double far = std::ldexp(1, std::ilogb(std::min(size, useful_range.high)) + 1 + doublings);
    if (is_above) interval.range.high = value <= 0 ? 0 : far;
    if (!is_above) interval.range.low = value >= 0 ? 0 : -far;
  }

  Z3Session& session_;
  const logic::SearchProblem& problem_;
  std::span<const std::uint32_t> assumed_;
  std::vector<ir::Range> known_;
  std::vector<VariableInterval> intervals_;
  std::optional<double> spent_before_;
  bool uses_z3_ = true;  // Once the budget for Z3 is spent, only interval arithmetic is used.
};

/// Returns the reals without a declared range that a later step or one of the formulas may read.
std::vector<ir::VarId> unbounded_reals(const logic::SearchProblem& problem) {
  const ir::Model& model = problem.model;
  std::vector<ir::VarId> reals =
      written_variables(model, problem.start() + problem.history.start + problem.step());
  std::erase_if(reals, [&](ir::VarId id) {
    const bool matters =
        std::ranges::binary_search(problem.carried, id) || std::ranges::binary_search(problem.observed, id);
    return !matters || model[id].is_integral || model[id].range.high - model[id].range.low < binary32.largest;
  });
  return reals;
}

/// One narrowing step. If all variables stay in `ranges`, then each also stays in the hull of its initial
/// values and its values after a step from those ranges. Returns whether that has bounded another variable.
bool narrow(Z3Session& session, const logic::SearchProblem& problem, std::vector<ir::Range>& ranges,
            bool tries_linear) {
  std::vector<ir::VarId> unbounded = unbounded_reals(problem);
  std::erase_if(unbounded, [&](ir::VarId id) { return useful_range.contains(ranges[index(id)]); });
  if (unbounded.empty()) return false;
  FloatingPointSolver solver(session, effort_per_query);
  Unrolling initial(solver, problem);
  Unrolling any(solver, problem, ranges);
  // No variable is marked as observed (read after a fault), so none keeps its old value at a fault.
  SymbolicState step(solver.context(), any[0].values);
  const ModelEncoding encoding(problem.model, solver);
  const std::vector<bool> nothing_observed(ranges.size());
  SymbolicExecutor(encoding, nothing_observed, step).execute(problem.step(), solver.context().bool_val(true));

  std::vector<LinearStateVariable> variables;
  std::vector<ir::Range> found;
  for (const ir::VarId id : unbounded) {
    const ir::Range first = solver.reals().bounds_of(initial[0].values[index(id)]).range;
    const ir::Range next = solver.reals().bounds_of(step.values[index(id)]).range;
    variables.push_back({any[0].values[index(id)], step.values[index(id)], first.max_magnitude()});
    found.push_back(hull(first, next));
  }
  if (tries_linear)
    std::ranges::transform(bound_linear_system(variables, solver.reals()), found.begin(),
                           [](double size) { return ir::Range{-size, size}; });
  bool has_bounded = false;
  for (std::size_t i = 0; i < unbounded.size(); ++i) {
    if (!useful_range.contains(found[i])) continue;
    ranges[index(unbounded[i])] = clamp_range(found[i], ranges[index(unbounded[i])]);
    has_bounded = true;
  }
  return has_bounded;
}

}  // namespace

std::vector<ir::Range> coarse_ranges(Z3Session& session, const logic::SearchProblem& problem) {
  std::vector<ir::Range> ranges = declared_ranges(problem.model);
  for (int round = 0; round < max_narrowings && session.uses_floating_point(); ++round) {
    if (!narrow(session, problem, ranges, false) && !narrow(session, problem, ranges, true)) break;
  }
  return ranges;
}

std::vector<ir::Range> invariant_ranges(Z3Session& session, const logic::SearchProblem& problem,
                                        std::span<const std::uint32_t> assumed) {
  if (!session.uses_floating_point()) return declared_ranges(problem.model);
  WideningAnalysis analysis(session, problem, assumed, unbounded_reals(problem),
                            coarse_ranges(session, problem));
  analysis.widen_to_fixpoint();
  return analysis.ranges();
}

}  // namespace assay::smt
