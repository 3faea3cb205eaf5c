#include "kernel/smt/invariant_ranges.h"

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/ir/effects.h"
#include "kernel/ir/real_bounds.h"
#include "kernel/smt/linear_bounds.h"
#include "kernel/smt/obligation_terms.h"

// Abstract interpretation with interval widening, and with Z3 as the abstract transformer. A box of intervals
// grows until it contains the initial states and no step leaves it. A real whose interval grows too large is
// dropped from the box.

namespace assay::smt {
namespace {

constexpr double effort_per_question = 0.1, total_effort = 1;
constexpr double effort_to_encode = 0.003;
constexpr ir::Range useful{-0x1p400, 0x1p400};
// After this many, a variable is probably in a loop that amplifies it, so its interval grows faster.
constexpr int gentle_widenings = 6;

constexpr int most_narrowings = 8, most_doublings = 32;

/// If the two are disjoint then no run gets past its start, and any result is correct.
ir::Range within(const ir::Range& range, const ir::Range& limits) {
  return {std::clamp(range.low, limits.low, limits.high), std::clamp(range.high, limits.low, limits.high)};
}

struct PresentAlgebra : StateAlgebra {
  static Value next(logic::Obligation, logic::Promises) { unreachable(); }
};

class Box {
 public:
  Box(Session& session, const logic::Problem& problem, std::span<const std::uint32_t> assumed,
      const std::vector<ir::VarId>& reals, std::vector<ir::Range> known)
      : session_(session), problem_(problem), assumed_(assumed), known_(std::move(known)) {
    for (const ir::VarId id : reals) sides_.push_back({id, ir::Range::exactly(problem.model[id].initial)});
  }

  void grow() {
    for (const logic::Origin origin : {logic::Origin::Initial, logic::Origin::Anywhere}) {
      while (!sides_.empty() && widen_for(origin))
        std::erase_if(sides_, [&](const Side& side) {
          return !useful.contains(side.range) || side.range.contains(known_[index(side.variable)]);
        });
    }
  }

  std::vector<ir::Range> ranges() const {
    std::vector<ir::Range> all = known_;
    for (const Side& side : sides_) all[index(side.variable)] = within(side.range, all[index(side.variable)]);
    return all;
  }

 private:
  struct Side {
    ir::VarId variable;
    ir::Range range;
    int widenings = 0;
  };

  /// Widens the box if an initial state, or a step from the box, is outside it, and returns whether it did.
  /// The step is encoded anew each time, because the current box bounds its rounding errors by constants.
  bool widen_for(logic::Origin origin) {
    const bool is_step = origin == logic::Origin::Anywhere;
    Solver solver(session_, effort_per_question);
    if (!spent_before_) spent_before_ = solver.spent();
    session_.uncounted_effort += effort_to_encode;
    if (solver.spent() > *spent_before_ + std::min(total_effort, session_.effort.value_or(total_effort) / 2))
      asks_z3_ = false;
    Unrolling run = is_step ? Unrolling(solver, problem_, ranges()) : Unrolling(solver, problem_);
    const Unrolling::State& state = run[is_step ? 1 : 0];
    z3::expr is_inside = solver.context().bool_val(true);
    for (const Side& side : sides_) {
      const z3::expr& value = state.values[index(side.variable)];
      if (!side.range.contains(solver.reals().bounds_of(value).range))
        rebind(is_inside, both(is_inside, solver.is_within(value, ir::Type::Real, side.range)));
    }
    if (is_inside.is_true()) return false;
    std::optional<Valuation> escape;
    try {
      if (asks_z3_)
        escape = solver.solve(both(both(counts(run[0]), counts(state)), negation(is_inside)),
                              [&](Valuation& execution) { return !execution.holds(is_inside); });
    } catch (const GivenUp& given_up) {
      if (given_up.limit != logic::Limit::Solver) throw;
      asks_z3_ = false;
    }
    if (asks_z3_ && !escape) return false;
    for (Side& side : sides_) {
      const z3::expr& value = state.values[index(side.variable)];
      const ir::Range reach = solver.reals().bounds_of(value).range;
      if (escape) widen(side, escape->exact(value), reach);
      if (escape) continue;
      for (const double end : {reach.low, reach.high})
        widen(side, std::clamp(end, -ir::max_real, ir::max_real), reach);
    }
    return true;
  }

  z3::expr counts(const Unrolling::State& state) const {
    PresentAlgebra algebra{{state}};
    z3::expr all = negation(state.is_fault);
    for (const std::uint32_t node : assumed_)
      rebind(all, both(all, problem_.tableau.unfold({node}, algebra)));
    return all;
  }

  /// Extends the interval to contain the value. The new bound is 0 if that suffices, since many variables
  /// keep their sign, and otherwise a power of two with some margin. `static_range` is the value's range by
  /// interval arithmetic, which is the better guess after a few tries.
  static void widen(Side& side, const mpq_class& value, const ir::Range& reach) {
    if (value >= side.range.low && value <= side.range.high) return;
    const int doublings =
        std::min(1 << std::clamp(++side.widenings - gentle_widenings, 0, 8), most_doublings);
    const bool is_above = value > side.range.high;
    const double guess = side.widenings > 2 ? std::abs(is_above ? reach.high : reach.low) : 0;
    const double size = std::max({std::abs(to_double(value)), useful.contains(guess) ? guess : 0, 1.0});
    const double far = std::ldexp(1, std::ilogb(std::min(size, useful.high)) + 1 + doublings);
    if (is_above) side.range.high = value <= 0 ? 0 : far;
    if (!is_above) side.range.low = value >= 0 ? 0 : -far;
  }

  Session& session_;
  const logic::Problem& problem_;
  std::span<const std::uint32_t> assumed_;
  std::vector<ir::Range> known_;
  std::vector<Side> sides_;
  std::optional<double> spent_before_;
  bool asks_z3_ = true;  // Once the budget for Z3 is spent, only interval arithmetic is used.
};

/// Returns the carried or observed reals that have no declared range.
std::vector<ir::VarId> unbounded_reals(const logic::Problem& problem) {
  const ir::Model& model = problem.model;
  std::vector<ir::VarId> reals =
      written_variables(model, problem.start() + problem.history.start + problem.step());
  std::erase_if(reals, [&](ir::VarId id) {
    const bool matters =
        std::ranges::binary_search(problem.carried, id) || std::ranges::binary_search(problem.observed, id);
    return !matters || model[id].is_whole || model[id].range.high - model[id].range.low < binary32.largest;
  });
  return reals;
}

/// One narrowing step. If all variables stay in `ranges`, then each also stays in the hull of its initial
/// values and its values after a step from those ranges. Returns whether that has bounded another variable.
bool narrow(Session& session, const logic::Problem& problem, std::vector<ir::Range>& ranges,
            bool tries_linear) {
  std::vector<ir::VarId> open = unbounded_reals(problem);
  std::erase_if(open, [&](ir::VarId id) { return useful.contains(ranges[index(id)]); });
  if (open.empty()) return false;
  Solver solver(session, effort_per_question);
  Unrolling initial(solver, problem);
  Unrolling any(solver, problem, ranges);
  // No variable is marked as observed, so none keeps its old value at a fault.
  Course step(solver.context(), any[0].values);
  const Encoding encoding(problem.model, solver);
  const std::vector<bool> nothing_observed(ranges.size());
  SymbolicExecutor(encoding, nothing_observed, step).execute(problem.step(), solver.context().bool_val(true));

  std::vector<StateVariable> variables;
  std::vector<ir::Range> found;
  for (const ir::VarId id : open) {
    const ir::Range first = solver.reals().bounds_of(initial[0].values[index(id)]).range;
    const ir::Range next = solver.reals().bounds_of(step.values[index(id)]).range;
    variables.push_back({any[0].values[index(id)], step.values[index(id)], std::max(-first.low, first.high)});
    found.push_back({std::min(first.low, next.low), std::max(first.high, next.high)});
  }
  if (tries_linear)
    std::ranges::transform(bound_linear_system(variables, solver.reals()), found.begin(),
                           [](double size) { return ir::Range{-size, size}; });
  bool has_bounded = false;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!useful.contains(found[i])) continue;
    ranges[index(open[i])] = within(found[i], ranges[index(open[i])]);
    has_bounded = true;
  }
  return has_bounded;
}

}  // namespace

std::vector<ir::Range> coarse_ranges(Session& session, const logic::Problem& problem) {
  std::vector<ir::Range> ranges = declared_ranges(problem.model);
  for (int round = 0; round < most_narrowings && session.rounds(); ++round) {
    if (!narrow(session, problem, ranges, false) && !narrow(session, problem, ranges, true)) break;
  }
  return ranges;
}

std::vector<ir::Range> invariant_ranges(Session& session, const logic::Problem& problem,
                                        std::span<const std::uint32_t> assumed) {
  if (!session.rounds()) return declared_ranges(problem.model);
  Box box(session, problem, assumed, unbounded_reals(problem), coarse_ranges(session, problem));
  box.grow();
  return box.ranges();
}

}  // namespace assay::smt
