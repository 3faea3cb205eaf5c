#include "kernel/smt/induction.h"
#include "kernel/smt/invariant_ranges.h"
#include "kernel/smt/obligation_terms.h"
#include "kernel/smt/smt.h"

// Bounded model checking (BMC) of LTL. At each depth it looks for a finite witness, a fault and a lasso, and
// then tries the step of k-induction. A solution counts only if it replays in the interpreter.
namespace assay::smt {
namespace {

using logic::Limit;

/// Z3 prefers solutions on the boundary of the feasible region, and those most often fail to replay. So a
/// query is tried again with other draws.
constexpr int tries_per_query = 3;
constexpr int most_spurious = 12;

class BoundedSearch {
 public:
  BoundedSearch(Session& session, const Inquiry& inquiry, logic::Finding& found)
      : session_(session),
        inquiry_(inquiry),
        tableau_(inquiry.problem.tableau),
        found_(found),
        solver_(session, session.effort),
        run_(inquiry.problem.origin == logic::Origin::Initial
                 ? Unrolling(solver_, inquiry.problem)
                 : Unrolling(solver_, inquiry.problem, invariant_ranges(session, inquiry.problem))),
        obligations_(solver_, tableau_) {
    solver_.add(run_.evaluate(inquiry.problem.admits, run_[0].values));
    for (const auto& [variable, value] : inquiry.pins) {
      const z3::expr pin = solver_.constant(inquiry.problem.model[variable].type, value);
      solver_.add(either(run_[0].is_fault, run_[0].values[index(variable)] == pin));
    }
    if (inquiry.tries_induction) lookahead_ = Induction::lookahead_of(tableau_);
  }

  void run() {
    for (std::size_t step = 0;; ++step) {
      obligations_.pass(run_[step]);
      if (finds_finite_witness(step)) return;
      look_for_fault(step);
      solver_.add(negation(run_[step].is_fault));
      if (finds_lasso(step)) return;
      found_.coverage.depth = step + 1;
      inquiry_.budget.report(found_.coverage);
      const bool is_exhausted = has_no_longer_run(step);
      const bool is_settled = is_exhausted || is_inductive(step);
      found_.has_seen_all_faults =
          inquiry_.problem.speaks_of_fault() && (is_exhausted || tableau_.excuses_every_fault());
      if (spurious_ > 0 && (is_settled || spurious_ >= most_spurious || step >= depth()))
        throw GivenUp{Limit::Spurious};
      if (is_settled) return;
      if (step >= depth()) throw GivenUp{Limit::Depth};
      if (inquiry_.effort && solver_.spent() > *inquiry_.effort) throw GivenUp{Limit::Solver};
    }
  }

 private:
  std::uint64_t depth() const { return inquiry_.budget.depth.value_or(default_depth); }

  bool finds_finite_witness(std::size_t step) {
    const z3::expr may_end = either(run_[step].is_fault, obligations_.owes_no_hypothesis());
    if (!may_end.is_true() && !may_meet_goal_) {
      may_meet_goal_ = solver_.solve(obligations_.owes_no_goal()).has_value();
      if (!may_meet_goal_) return false;
    }
    return finds(both(obligations_.owes_no_goal(), may_end), step, {});
  }

  /// Faults are sought here only if the goal mentions `fault`. For any other goal, the caller makes a
  /// separate search for them.
  void look_for_fault(std::size_t step) {
    if (found_.fault || !inquiry_.problem.speaks_of_fault() || tableau_.excuses_every_fault()) return;
    const auto replays = [&](Valuation& solution) {
      logic::Witness witness = run_.read_witness(solution, step);
      if (inquiry_.confirms_fault(witness)) found_.fault = std::move(witness);
      return found_.fault.has_value();
    };
    std::optional<Valuation> solution =
        solver_.solve(both(run_[step].is_fault, obligations_.owes_no_excuse()), replays);
    if (solution && !found_.fault && !replays(*solution)) ++spurious_;
  }

  bool finds_lasso(std::size_t step) {
    const bool must_meet_goal =
        tableau_[tableau_.goal()].lookahead != ir::infinity || Induction::lookahead_of(tableau_);
    if (!tableau_.may_need_loop() || step == 0 || (must_meet_goal && !may_meet_goal_)) return false;
    z3::expr_vector loops(session_.context());
    for (std::size_t start = 1; start <= step; ++start)
      loops.push_back(run_.are_alike(run_[start - 1], run_[step]) && obligations_.can_return_to(start));
    return finds(mk_or(loops), step, loops);
  }

  bool finds(z3::expr query, std::size_t step, const std::optional<z3::expr_vector>& loops) {
    const auto replays = [&](Valuation& solution) {
      logic::Witness witness = run_.read_witness(solution, step);
      for (int i = 0; loops && i < static_cast<int>(loops->size()); ++i) {
        if (solution.holds((*loops)[i])) witness.loop_start = i + 1;
      }
      if (inquiry_.confirms(witness)) found_.witness = std::move(witness);
      return found_.witness.has_value();
    };
    for (int tries = 0; tries < tries_per_query; ++tries, ++spurious_) {
      std::optional<Valuation> solution = solver_.solve(query, replays);
      if (!solution) return false;
      if (found_.witness || replays(*solution)) return true;
      rebind(query, both(query, run_.differs_from(*solution, step)));
    }
    return false;
  }

  /// Whether no run can be extended into a witness. Z3 is asked only at depths where that is likely.
  bool has_no_longer_run(std::size_t step) {
    const double lookahead = tableau_[tableau_.goal()].lookahead;
    const bool is_due =
        lookahead == ir::infinity ? !tableau_.has_patient_goal() : static_cast<double>(step) >= lookahead;
    return (is_due || step == 0) && !solver_.solve(session_.context().bool_val(true));
  }

  /// A cheap first attempt: most true properties are 1-inductive, even with coarse ranges.
  bool is_plainly_inductive() try {
    return session_.rounds() && inquiry_.problem.rounds &&
           Induction(session_, inquiry_.problem, Induction::Ranges::Coarse).holds_one_deeper();
  } catch (const GivenUp& given_up) {
    if (given_up.limit != Limit::Solver) throw;
    return false;
  }

  /// If Z3 cannot decide the induction step, induction is abandoned and the search for a witness continues.
  bool is_inductive(std::size_t step) {
    if (!lookahead_ || step < *lookahead_ || may_meet_goal_ || spurious_ > 0) return false;
    try {
      if (!induction_ && is_plainly_inductive()) return true;
      if (!induction_) induction_.emplace(session_, inquiry_.problem, Induction::Ranges::Tight);
      return induction_->holds_one_deeper();
    } catch (const GivenUp& given_up) {
      if (given_up.limit != Limit::Solver) throw;
      lookahead_.reset();
      return false;
    }
  }

  Session& session_;
  const Inquiry& inquiry_;
  const logic::Tableau& tableau_;
  logic::Finding& found_;
  Solver solver_;
  Unrolling run_;
  ObligationTerms obligations_;
  std::optional<std::size_t> lookahead_;  // It is reset when induction is abandoned.
  std::optional<Induction> induction_;
  bool may_meet_goal_ = false;  // Some run satisfies the goal, though perhaps not yet the hypothesis.
  int spurious_ = 0;
};

}  // namespace

logic::Finding search(const Inquiry& inquiry) {
  logic::Finding found;
  attempt(inquiry.budget, inquiry.arithmetic, found, [&](Session& session) {
    session.effort = inquiry.effort;
    BoundedSearch(session, inquiry, found).run();
  });
  return found;
}

}  // namespace assay::smt
