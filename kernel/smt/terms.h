#pragma once

#include <unordered_map>

#include "kernel/smt/solver.h"

namespace assay::smt {

/// Of each variable.
using Values = std::vector<z3::expr>;

struct Term {
  z3::expr value;
  z3::expr fails;
  z3::expr is_wild;  ///< A real that is infinite or NaN. Its `value` then means nothing.
};

/// Expressions in one state: the counterpart of ir::evaluate. What Z3 has no theory of, such as a sine, may
/// take more values than it really can, so no run is missed.
class Terms {
 public:
  /// `facts` takes what is true of the constants that are made up here.
  Terms(Session& session, const ir::Model& model, const Values& values, z3::expr_vector& facts)
      : session_(session),
        context_(session.context()),
        pool_(model.expressions),
        values_(values),
        facts_(facts) {}

  const Term& operator()(ir::ExprId id);
  /// For when a value has changed.
  void forget() { known_.clear(); }

 private:
  Term of(const ir::Element& element);
  Term of(const ir::Unary& unary, const ir::Expr& expr);
  Term of(const ir::Binary& binary, const ir::Expr& expr);
  Term on_real(ir::UnaryOp op, const Term& a);
  Term on_reals(const ir::Binary& binary, const Term& a, const Term& b);
  Term on_ints(const ir::Binary& binary, const Term& a, const Term& b);
  z3::expr bitwise(const ir::Binary& binary, const z3::expr& a, const z3::expr& b);
  z3::expr power(const z3::expr& base, const z3::expr& exponent, const ir::Range& exponents);
  z3::expr unknown_function(const char* name, std::initializer_list<z3::expr> arguments);
  /// Of an operation that may make a finite number of a wild one.
  Term absorbing(const z3::expr& value, const z3::expr& fails, const z3::expr& has_wild_operand);
  z3::expr no() { return context_.bool_val(false); }

  Session& session_;
  z3::context& context_;
  const ir::ExprPool& pool_;
  const Values& values_;
  z3::expr_vector& facts_;
  std::unordered_map<ir::ExprId, Term> known_;
};

z3::sort sort_of(z3::context& context, ir::Type type);
/// The value must be finite. A real is the shortest decimal that rounds to it.
z3::expr number(z3::context& context, ir::Type type, ir::Value value);
/// The ends of floating point are no ends here.
z3::expr is_within(const z3::expr& value, ir::Type type, const ir::Range& range);

}  // namespace assay::smt
