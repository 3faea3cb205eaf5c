#pragma once

#include <unordered_set>

#include "kernel/ir/model.h"
#include "kernel/smt/conflict.h"

/// Solves floating-point formulas with Z3, by counterexample-guided abstraction refinement (CEGAR).
namespace assay::smt {

/// The refinement loop is:
///
/// 1. Z3 solves the formula in real arithmetic, with rounding errors that are only bounded. If that is
///    unsatisfiable, so is the floating-point formula.
/// 2. The formula is evaluated in floating point on the solution's inputs. If it holds, that is the answer.
/// 3. Otherwise, lemmas about rounding that the solution violates are added, and the loop repeats.
/// 4. If that does not converge, the conflict is bit-blasted with Z3's floating-point theory.
class Solver {
 public:
  using Acceptance = std::function<bool(Valuation&)>;

  /// `effort` limits each query, and 1 is about a second. With an effort, the solver is cheap to create and
  /// suits many small queries. Without one, it suits a few hard queries.
  Solver(Session& session, std::optional<double> effort);

  Session& session() const { return session_; }
  z3::context& context() const { return session_.context(); }
  Reals& reals() { return reals_; }

  z3::expr constant(ir::Type type, ir::Value value);
  z3::expr is_within(const z3::expr& value, ir::Type type, const ir::Range& range);
  /// Returns a fresh constant that may be any value of the variable's type within the range.
  z3::expr any_value(const ir::Variable& variable, const ir::Range& range);
  /// Returns a fresh constant that is always in the variable's range, and equals `value` if `unless` is
  /// false.
  z3::expr name(const z3::expr& value, const ir::Variable& variable, const z3::expr& unless);

  void add(const z3::expr& constraint);
  /// Returns nothing if the constraints and the query are unsatisfiable together. The solution may be
  /// spurious if refinement has not converged. Refinement also stops when `accepts` returns true for a
  /// floating-point execution. Throws SolverGaveUp.
  std::optional<Valuation> solve(const z3::expr& query, const Acceptance& accepts = {});

  /// Whether any solution so far may have been spurious.
  bool has_given_up_refining() const { return has_given_up_refining_; }
  /// Call this when the queries keep growing, and are less and less likely to depend on the last bit.
  void halve_refinements() { most_refinements_ /= 2; }

  /// The effort that all solvers of the session have spent so far.
  double spent() const;

 private:
  void tell(const z3::expr& formula);
  /// Asserts the conflict's nonlinear facts that the solution violates. Returns whether there were any.
  bool tell_nonlinear_facts(const Conflict& conflict, Valuation& solved);
  std::optional<z3::model> check(const z3::expr& assumption);
  std::optional<Valuation> refine(const z3::expr& assumption, const Acceptance& accepts);

  Session& session_;
  z3::solver solver_;
  Reals reals_;
  Definitions definitions_;
  std::vector<z3::expr> constraints_;  // During `solve`, the last one is the query.
  // They keep the terms in `seen_` alive, so that Z3 does not reuse their ids.
  std::vector<z3::expr> told_;
  std::unordered_set<unsigned> seen_;
  int unknowns_ = 0;  // The number of abstracted terms in the asserted formulas.
  int most_refinements_;  // The limit for one query.
  unsigned bit_blasting_steps_;
  bool is_timed_;
  bool has_given_up_refining_ = false;
};

}  // namespace assay::smt
