#pragma once

#include <unordered_map>

#include "kernel/ir/uniform_draws.h"
#include "kernel/smt/floating_point_solver.h"
#include "kernel/smt/special_values.h"

/// Translates IR expressions into Z3 terms.
///
/// A *draw* is one random value that the model takes. A *fault* is a run-time error of the model, which ends
/// the run.
namespace assay::smt {

/// A symbolic state: the Z3 term of each variable. The IR computes a uniform draw as `low + (high - low) *
/// u`, from a *variate* u in [0, 1]. Here the variable for u holds the result of that formula, the *scaled
/// value*, so that Z3 may choose any number between the bounds. See ir/uniform_draws.h.
using SymbolicValues = std::vector<z3::expr>;

/// A model, and the solver for which its terms are built.
struct ModelEncoding {
  ModelEncoding(const ir::Model& encoded, FloatingPointSolver& target_solver)
      : ModelEncoding(encoded, target_solver, find_uniform_draws(encoded)) {}
  ModelEncoding(const ir::Model& encoded, FloatingPointSolver& target_solver,
                std::map<ir::VarId, ir::UniformDraw> draws);

  const ir::Model& model;
  FloatingPointSolver& solver;
  std::map<ir::VarId, ir::UniformDraw> uniform_draws;
  /// The same draws, keyed by the scaled value.
  std::unordered_map<ir::ExprId, ir::VarId> drawn_values;
};

/// An expression's value, and the condition under which its evaluation fails. A FloatTerm is a symbolic
/// double, which may be an infinity or NaN. An int or a bool is stored as a finite one.
struct EncodedExpr : FloatTerm {
  z3::expr fails;
};

/// Encodes expressions in one state. It is the symbolic counterpart of ir::evaluate. A term may allow more
/// values than its expression can really have, but never fewer, so no run is missed.
class ExpressionEncoder {
 public:
  ExpressionEncoder(const ModelEncoding& encoding, const SymbolicValues& values)
      : encoding_(encoding),
        solver_(encoding.solver),
        context_(solver_.context()),
        pool_(encoding.model.expressions),
        values_(values),
        floats_(solver_.reals()) {}

  const EncodedExpr& operator()(ir::ExprId id);
  /// Call this after the value of a variable has changed.
  void clear_cache() { cache_.clear(); }

 private:
  EncodedExpr encode(const ir::Element& element);
  EncodedExpr encode(const ir::Unary& unary, const ir::Expr& expr);
  EncodedExpr encode(const ir::Binary& binary, const ir::Expr& expr);
  z3::expr int_to_real(const z3::expr& integer, const ir::Range& range);
  EncodedExpr encode_int_operation(const ir::Binary& binary, const z3::expr& a, const z3::expr& b);
  z3::expr bitwise(const ir::Binary& binary, const z3::expr& a, const z3::expr& b);
  z3::expr power(const z3::expr& base, const z3::expr& exponent, const ir::Range& exponents);
  /// Whether the expression adds 1 to a tick counter, which is a real that holds only integers.
  bool counts_ticks(const ir::Binary& binary) const;
  /// Returns an int result that also fails if it does not fit in 32 bits.
  EncodedExpr checked_int(const z3::expr& integer, const z3::expr& fails);
  z3::expr false_term() { return context_.bool_val(false); }

  const ModelEncoding& encoding_;
  FloatingPointSolver& solver_;
  z3::context& context_;
  const ir::ExprPool& pool_;
  const SymbolicValues& values_;
  FloatOperators floats_;
  std::unordered_map<ir::ExprId, EncodedExpr> cache_;
};

}  // namespace assay::smt
