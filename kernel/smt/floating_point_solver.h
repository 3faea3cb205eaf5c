#pragma once

#include <unordered_set>

#include "kernel/ir/model.h"
#include "kernel/smt/rounding_conflict.h"

/// Solves floating-point formulas with Z3, by counterexample-guided abstraction refinement (CEGAR).
namespace assay::smt {

/// The refinement loop is:
///
/// 1. Z3 solves the formula in real arithmetic, with rounding errors that are only bounded. If that is
///    unsatisfiable, so is the floating-point formula.
/// 2. The formula is evaluated in floating point on the solution's inputs. If it holds, that is the answer.
/// 3. Otherwise, lemmas about rounding that the solution violates are added, and the loop repeats.
/// 4. If that does not converge, the conflict is bit-blasted with Z3's floating-point theory.
///
/// An *abstracted term* is one whose floating-point value Z3 knows only approximately, such as a rounded sum.
/// Its *facts* are the constraints that bound it; see real_encoder.h. A *conflict* is the set of comparisons
/// on which steps 1 and 2 disagree; see rounding_conflict.h.
class FloatingPointSolver {
 public:
  using AcceptCallback = std::function<bool(TermValuation&)>;

  /// `effort` limits each query, and 1 is about a second. With an effort, the solver is cheap to create and
  /// suits many small queries. Without one, it suits a few hard queries.
  FloatingPointSolver(Z3Session& session, std::optional<double> effort);

  Z3Session& session() const { return session_; }
  z3::context& context() const { return session_.context(); }
  RealEncoder& reals() { return reals_; }

  z3::expr constant(ir::Type type, ir::Value value);
  z3::expr is_within(const z3::expr& value, ir::Type type, const ir::Range& range);
  /// Returns a fresh constant that may be any value of the variable's type within the range.
  z3::expr any_value(const ir::Variable& variable, const ir::Range& range);
  /// Returns a fresh constant that is always in the variable's range, and equals `value` if `unless` is
  /// false.
  z3::expr define_constant(const z3::expr& value, const ir::Variable& variable, const z3::expr& unless);

  void add(const z3::expr& constraint);
  /// Returns nothing if the constraints and the query are unsatisfiable together. The solution may be
  /// spurious if refinement has not converged. Refinement also stops when `accepts` returns true for a
  /// floating-point execution. Throws SolverGaveUp.
  std::optional<TermValuation> solve(const z3::expr& query, const AcceptCallback& accepts = {});

  /// Whether any solution so far may have been spurious.
  bool has_given_up_refining() const { return has_given_up_refining_; }
  /// Call this when the queries keep growing, and are less and less likely to depend on the last bit.
  void halve_refinements() { max_refinements_ /= 2; }

  /// The effort that all solvers of the session have spent so far.
  double spent() const;

 private:
  void assert_with_facts(const z3::expr& formula);
  /// Asserts the conflict's nonlinear facts that the solution violates. Returns whether there were any.
  bool assert_nonlinear_facts(const RoundingConflict& conflict, TermValuation& solved);
  std::optional<z3::model> check(const z3::expr& assumption);
  std::optional<TermValuation> refine(const z3::expr& assumption, const AcceptCallback& accepts);

  Z3Session& session_;
  z3::solver solver_;
  RealEncoder reals_;
  ConstantDefinitions definitions_;
  std::vector<z3::expr> constraints_;  // During `solve`, the last one is the query.
  // They keep the terms in `seen_` alive, so that Z3 does not reuse their ids.
  std::vector<z3::expr> asserted_;
  std::unordered_set<unsigned> seen_;
  int abstracted_count_ = 0;  // The number of abstracted terms in the asserted formulas.
  int max_refinements_;       // The limit for one query.
  unsigned bit_blasting_steps_;
  bool has_timeout_;
  bool has_given_up_refining_ = false;
};

}  // namespace assay::smt
