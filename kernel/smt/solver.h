#pragma once

#include <unordered_set>

#include "kernel/ir/model.h"
#include "kernel/smt/conflict.h"

namespace assay::smt {

/// Z3, for formulas whose reals are floating-point numbers. It refines an abstraction by its counterexamples:
///
/// 1. Z3 solves the formula in real arithmetic, with errors that are merely bounded. If it cannot, there is
/// no
///    solution.
/// 2. The solution's inputs are computed with in floating point. If the formula still holds, that is the
/// answer.
/// 3. Else Z3 is told facts about rounding that its solution breaks, and tries again.
/// 4. If that does not come to an end, Z3's theory of floating point is asked about what is in conflict.
class Solver {
 public:
  using Acceptance = std::function<bool(Valuation&)>;

  /// With an effort for each question, where 1 is about a second, it is quick to make and suits many small
  /// questions. Without, it is for a few hard ones.
  Solver(Session& session, std::optional<double> effort);

  Session& session() const { return session_; }
  z3::context& context() const { return session_.context(); }
  Reals& reals() { return reals_; }

  z3::expr constant(ir::Type type, ir::Value value);
  z3::expr is_within(const z3::expr& value, ir::Type type, const ir::Range& range);
  /// Any value that the variable can hold in that range.
  z3::expr any_value(const ir::Variable& variable, const ir::Range& range);
  /// A constant that equals the value unless the condition holds, and is in the variable's range in any case.
  z3::expr name(const z3::expr& value, const ir::Variable& variable, const z3::expr& unless);

  void add(const z3::expr& constraint);
  /// Nothing if the constraints and the query have no solution. A solution may be spurious, where refining it
  /// has not come to an end. That also ends as soon as an execution is accepted. Throws GivenUp.
  std::optional<Valuation> solve(const z3::expr& query, const Acceptance& accepts = {});

  /// Whether any solution so far may have been spurious.
  bool has_given_up_refining() const { return has_given_up_refining_; }
  /// For questions that grow ever larger, and ever less likely to turn on the last bit.
  void halve_refinements() { most_refinements_ /= 2; }

  /// The effort of all solvers of the session so far.
  double spent() const;

 private:
  void tell(const z3::expr& formula);
  /// Those that the solution breaks. Returns whether there are any.
  bool tell_nonlinear_facts(const Conflict& conflict, Valuation& solved);
  std::optional<z3::model> check(const z3::expr& assumption);
  std::optional<Valuation> refine(const z3::expr& assumption, const Acceptance& accepts);

  Session& session_;
  z3::solver solver_;
  Reals reals_;
  Definitions definitions_;
  std::vector<z3::expr> constraints_;  // While it solves, the query is the last.
  std::vector<z3::expr> told_;         // They keep the ids of the seen terms taken.
  std::unordered_set<unsigned> seen_;
  int unknowns_ = 0;      // In what Z3 has been told.
  int most_refinements_;  // For one query.
  unsigned bit_blasting_steps_;
  bool is_timed_;
  bool has_given_up_refining_ = false;
};

}  // namespace assay::smt
