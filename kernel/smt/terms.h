#pragma once

#include <unordered_map>

#include "kernel/ir/uniform.h"
#include "kernel/smt/solver.h"
#include "kernel/smt/special_values.h"

namespace assay::smt {

/// Of each variable. That of a uniform draw holds the scaled value, and not the share.
using Values = std::vector<z3::expr>;

/// A model, with the solver that its terms are made for.
struct Encoding {
  Encoding(const ir::Model& encoded, Solver& its_solver);

  const ir::Model& model;
  Solver& solver;
  std::map<ir::VarId, ir::UniformDraw> uniform_draws;
  std::unordered_map<ir::ExprId, ir::VarId> drawn_values;  ///< The same, by the scaled value.
};

/// An int or a truth is held as a finite Float.
struct Term : Float {
  z3::expr fails;
};

/// Expressions in one state: the counterpart of ir::evaluate. Terms may take more values than the expressions
/// really can, so no run is missed.
class Terms {
 public:
  Terms(const Encoding& encoding, const Values& values)
      : encoding_(encoding),
        solver_(encoding.solver),
        context_(solver_.context()),
        pool_(encoding.model.expressions),
        values_(values),
        floats_(solver_.reals()) {}

  const Term& operator()(ir::ExprId id);
  /// For when a value has changed.
  void forget() { known_.clear(); }

 private:
  Term of(const ir::Element& element);
  Term of(const ir::Unary& unary, const ir::Expr& expr);
  Term of(const ir::Binary& binary, const ir::Expr& expr);
  z3::expr widened(const z3::expr& integer, const ir::Range& range);
  Term on_ints(const ir::Binary& binary, const z3::expr& a, const z3::expr& b);
  z3::expr bitwise(const ir::Binary& binary, const z3::expr& a, const z3::expr& b);
  z3::expr power(const z3::expr& base, const z3::expr& exponent, const ir::Range& exponents);
  bool counts_ticks(const ir::Binary& binary) const;
  /// An int, which fails too if it has more than 32 bits.
  Term fitting(const z3::expr& integer, const z3::expr& fails);
  z3::expr no() { return context_.bool_val(false); }

  const Encoding& encoding_;
  Solver& solver_;
  z3::context& context_;
  const ir::ExprPool& pool_;
  const Values& values_;
  FloatOperators floats_;
  std::unordered_map<ir::ExprId, Term> known_;
};

}  // namespace assay::smt
