// Bounded model checking (BMC) of LTL, which implements `search` in smt.h. It looks for a *witness*: a run
// that satisfies both the hypothesis (the assumptions) and the goal (usually the negated property). At each
// depth it looks for a finite witness, a fault and a lasso, and then tries the step of k-induction.
//
// A solution counts only if it replays in the interpreter. One that does not is *spurious*, and after that
// the search cannot claim that no witness exists. A formula's *lookahead* is the number of future steps on
// which its truth depends. An *obligation* is a subformula that the rest of the run must still satisfy. A
// *fault* is a run-time error of the model, which ends the run. A *draw* is one random value that the model
// takes.

#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/k_induction.h"
#include "kernel/smt/smt.h"
#include "kernel/smt/tableau_encoding.h"

namespace assay::smt {
namespace {

using logic::SearchLimit;

/// Z3 prefers solutions on the boundary of the feasible region, and those most often fail to replay. So a
/// query is tried again with other draws.
constexpr int tries_per_query = 3;
constexpr int max_spurious = 12;

class BoundedModelChecker {
 public:
  BoundedModelChecker(Z3Session& session, const BmcProblem& task, logic::SearchResult& result)
      : session_(session),
        task_(task),
        tableau_(task.problem.tableau),
        result_(result),
        solver_(session, session.effort),
        unrolling_(task.problem.origin == logic::SearchOrigin::Initial
                       ? Unrolling(solver_, task.problem)
                       : Unrolling(solver_, task.problem, invariant_ranges(session, task.problem))),
        encoding_(solver_, tableau_) {
    solver_.add(unrolling_.evaluate(task.problem.initial_constraint, unrolling_[0].values));
    for (const auto& [variable, value] : task.fixed_values) {
      const z3::expr fixed_value = solver_.constant(task.problem.model[variable].type, value);
      solver_.add(either(unrolling_[0].is_fault, unrolling_[0].values[index(variable)] == fixed_value));
    }
    if (task.tries_induction) lookahead_ = KInduction::lookahead_of(tableau_);
  }

  void run() {
    for (std::size_t step = 0;; ++step) {
      encoding_.add_step(unrolling_[step]);
      if (finds_finite_witness(step)) return;
      search_for_fault(step);
      solver_.add(negation(unrolling_[step].is_fault));
      if (finds_lasso(step)) return;
      result_.statistics.depth = step + 1;
      task_.budget.report_progress(result_.statistics);
      const bool is_exhausted = has_no_longer_run(step);
      const bool is_proved = is_exhausted || is_inductive(step);
      result_.has_seen_all_faults =
          task_.problem.mentions_fault() && (is_exhausted || tableau_.covers_every_fault());
      if (spurious_ > 0 && (is_proved || spurious_ >= max_spurious || step >= depth()))
        throw SolverGaveUp{SearchLimit::Spurious};
      if (is_proved) return;
      if (step >= depth()) throw SolverGaveUp{SearchLimit::Depth};
      if (task_.effort && solver_.spent() > *task_.effort) throw SolverGaveUp{SearchLimit::Solver};
    }
  }

 private:
  std::uint64_t depth() const { return task_.budget.depth.value_or(default_depth); }

  /// A finite witness has no obligation of the goal left. It also has none of the hypothesis, unless it ends
  /// in a fault.
  bool finds_finite_witness(std::size_t step) {
    const z3::expr may_end = either(unrolling_[step].is_fault, encoding_.no_hypothesis_pending());
    if (!may_end.is_true() && !may_meet_goal_) {
      may_meet_goal_ = solver_.solve(encoding_.no_goal_pending()).has_value();
      if (!may_meet_goal_) return false;
    }
    return finds_witness(both(encoding_.no_goal_pending(), may_end), step, {});
  }

  /// Faults are sought here only if the goal mentions `fault`. For any other goal, the caller makes a
  /// separate search for them.
  void search_for_fault(std::size_t step) {
    if (result_.fault || !task_.problem.mentions_fault() || tableau_.covers_every_fault()) return;
    const auto replays = [&](TermValuation& solution) {
      logic::Witness witness = unrolling_.read_witness(solution, step);
      if (task_.confirms_fault(witness)) result_.fault = std::move(witness);
      return result_.fault.has_value();
    };
    std::optional<TermValuation> solution =
        solver_.solve(both(unrolling_[step].is_fault, encoding_.no_fault_cover_pending()), replays);
    if (solution && !result_.fault && !replays(*solution)) ++spurious_;
  }

  /// Looks for an infinite witness, in which the state at `step` equals an earlier one.
  bool finds_lasso(std::size_t step) {
    const bool must_meet_goal =
        tableau_[tableau_.goal()].lookahead != ir::infinity || KInduction::lookahead_of(tableau_);
    if (!tableau_.may_need_loop() || step == 0 || (must_meet_goal && !may_meet_goal_)) return false;
    z3::expr_vector loops(session_.context());
    for (std::size_t start = 1; start <= step; ++start)
      loops.push_back(unrolling_.are_equal(unrolling_[start - 1], unrolling_[step]) &&
                      encoding_.loop_condition(start));
    return finds_witness(mk_or(loops), step, loops);
  }

  /// Solves the query and replays the solution. For a lasso, `(*loops)[i]` is the condition that the loop
  /// starts at step i + 1.
  bool finds_witness(z3::expr query, std::size_t step, const std::optional<z3::expr_vector>& loops) {
    const auto replays = [&](TermValuation& solution) {
      logic::Witness witness = unrolling_.read_witness(solution, step);
      for (int i = 0; loops && i < static_cast<int>(loops->size()); ++i) {
        if (solution.holds((*loops)[i])) witness.loop_start = i + 1;
      }
      if (task_.confirms(witness)) result_.witness = std::move(witness);
      return result_.witness.has_value();
    };
    for (int tries = 0; tries < tries_per_query; ++tries, ++spurious_) {
      std::optional<TermValuation> solution = solver_.solve(query, replays);
      if (!solution) return false;
      if (result_.witness || replays(*solution)) return true;
      rebind(query, both(query, unrolling_.blocking_clause(*solution, step)));
    }
    return false;
  }

  /// Whether no run can be extended into a witness. Z3 is asked only at depths where that is likely.
  bool has_no_longer_run(std::size_t step) {
    const double lookahead = tableau_[tableau_.goal()].lookahead;
    const bool is_due =
        lookahead == ir::infinity ? !tableau_.goal_never_expires() : static_cast<double>(step) >= lookahead;
    return (is_due || step == 0) && !solver_.solve(session_.context().bool_val(true));
  }

  /// A cheap first attempt: most true properties are 1-inductive, even with coarse ranges.
  bool is_one_step_inductive() try {
    return session_.uses_floating_point() && task_.problem.uses_rounding &&
           KInduction(session_, task_.problem, KInduction::RangePrecision::Coarse).prove_next_depth();
  } catch (const SolverGaveUp& gave_up) {
    if (gave_up.limit != SearchLimit::Solver) throw;
    return false;
  }

  /// If Z3 cannot decide the induction step, induction is abandoned and the search for a witness continues.
  bool is_inductive(std::size_t step) {
    if (!lookahead_ || step < *lookahead_ || may_meet_goal_ || spurious_ > 0) return false;
    try {
      if (!induction_ && is_one_step_inductive()) return true;
      if (!induction_) induction_.emplace(session_, task_.problem, KInduction::RangePrecision::Tight);
      return induction_->prove_next_depth();
    } catch (const SolverGaveUp& gave_up) {
      if (gave_up.limit != SearchLimit::Solver) throw;
      lookahead_.reset();
      return false;
    }
  }

  Z3Session& session_;
  const BmcProblem& task_;
  const logic::Tableau& tableau_;
  logic::SearchResult& result_;
  FloatingPointSolver solver_;
  Unrolling unrolling_;
  TableauEncoding encoding_;
  std::optional<std::size_t> lookahead_;  // It is reset when induction is abandoned.
  std::optional<KInduction> induction_;
  bool may_meet_goal_ = false;  // Some run satisfies the goal, though perhaps not yet the hypothesis.
  int spurious_ = 0;
};

}  // namespace

logic::SearchResult search(const BmcProblem& task) {
  logic::SearchResult result;
  run_in_session(task.budget, task.arithmetic, result, [&](Z3Session& session) {
    session.effort = task.effort;
    BoundedModelChecker(session, task, result).run();
  });
  return result;
}

}  // namespace assay::smt
