#include "kernel/smt/expression_encoder.h"

#include <algorithm>
#include <bit>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

EncodedExpr finite_term(const z3::expr& value, const z3::expr& fails) {
  return {FloatTerm::finite(value), fails};
}

z3::expr floor_of(const z3::expr& real) { return {real.ctx(), Z3_mk_real2int(real.ctx(), real)}; }

/// Rounds towards zero, as C does. Z3's own integer division is Euclidean.
z3::expr truncating_division(const z3::expr& a, const z3::expr& b) { return ite(a >= 0, a / b, -(-a / b)); }

/// Compares two ints or two bools.
z3::expr compare(BinaryOp op, const z3::expr& a, const z3::expr& b) {
  if (op == BinaryOp::Less || op == BinaryOp::LessEqual) return op == BinaryOp::Less ? a < b : a <= b;
  return op == BinaryOp::Equal ? a == b : a != b;
}

/// Folds an operation on constants, so that the code of branches that cannot be taken is not encoded.
EncodedExpr fold_constants(EncodedExpr term, const z3::expr& a, const z3::expr& b) {
  if (!a.is_numeral() || !b.is_numeral()) return term;
  return finite_term(term.value.simplify(), term.fails.simplify());
}

ir::Range value_range(const ir::Expr& expr) { return {expr.range.low, expr.range.high}; }

}  // namespace

ModelEncoding::ModelEncoding(const ir::Model& encoded, FloatingPointSolver& target_solver,
                             std::map<ir::VarId, ir::UniformDraw> draws)
    : model(encoded), solver(target_solver), uniform_draws(std::move(draws)) {
  for (const auto& [variate, draw] : uniform_draws) drawn_values.emplace(draw.value, variate);
}

const EncodedExpr& ExpressionEncoder::operator()(ir::ExprId id) {
  if (const auto known = cache_.find(id); known != cache_.end()) return known->second;
  if (const auto drawn = encoding_.drawn_values.find(id); drawn != encoding_.drawn_values.end())
    return cache_.emplace(id, finite_term(values_[index(drawn->second)], false_term())).first->second;
  const ir::Expr& expr = pool_[id];
  if (expr.type == Type::Real && !std::holds_alternative<ir::Constant>(expr.node))
    solver_.session().has_computed_with_reals = true;
  EncodedExpr term = match(
      expr.node,
      [&](const ir::Constant& constant) {
        return expr.type == Type::Real
                   ? EncodedExpr{floats_.constant(constant.value), false_term()}
                   : finite_term(solver_.constant(expr.type, constant.value), false_term());
      },
      [&](const ir::Read& read) { return finite_term(values_[index(read.variable)], false_term()); },
      [&](const ir::Element& element) { return encode(element); },
      [](const ir::Lookup&) -> EncodedExpr { unreachable(); },
      [&](const ir::Unary& unary) { return encode(unary, expr); },
      [&](const ir::Binary& binary) { return encode(binary, expr); },
      [&](const ir::Select& select) {
        const EncodedExpr& condition = (*this)(select.condition);
        const EncodedExpr& a = (*this)(select.yes);
        const EncodedExpr& b = (*this)(select.no);
        return EncodedExpr{if_then_else(condition.value, a, b),
                           either(condition.fails, if_then_else(condition.value, a.fails, b.fails))};
      });
  if (!expr.range.may_fail) rebind(term.fails, false_term());
  if (expr.range.is_finite()) {
    for (z3::expr* flag : {&term.is_special, &term.is_nan, &term.is_sign_negative})
      rebind(*flag, false_term());
  }
  return cache_.emplace(id, std::move(term)).first->second;
}

/// Encodes an array access as a balanced tree of if-then-else terms over the subscript.
EncodedExpr ExpressionEncoder::encode(const ir::Element& element) {
  const EncodedExpr& position = (*this)(element.subscript);
  const std::function<z3::expr(int, int)> select_element = [&](int first, int end) {
    if (end - first == 1) return values_[index(element.array[first])];
    const int middle = (first + end) / 2;
    const z3::expr is_before = position.value < middle;
    return if_then_else(position.value.is_numeral() ? is_before.simplify() : is_before,
                        select_element(first, middle), select_element(middle, end));
  };
  return finite_term(select_element(0, static_cast<int>(element.array.size)), position.fails);
}

EncodedExpr ExpressionEncoder::encode(const ir::Unary& unary, const ir::Expr& expr) {
  const EncodedExpr& a = (*this)(unary.operand);
  const auto to_int = [&](const z3::expr& integer) {
    return fold_constants(checked_int(integer, either(a.fails, a.is_special)), a.value, a.value);
  };
  switch (unary.op) {
    case UnaryOp::Not: return finite_term(negation(a.value), a.fails);
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined: return finite_term(a.value, either(a.fails, negation(a.value)));
    case UnaryOp::ToReal: return finite_term(int_to_real(a.value, value_range(expr)), a.fails);
    case UnaryOp::Floor: return to_int(floor_of(a.value));
    case UnaryOp::Ceil: return to_int(-floor_of(-a.value));
    case UnaryOp::Round: return to_int(floor_of(a.value + context_.real_val(1, 2)));
    case UnaryOp::CheckFinite: return finite_term(a.value, either(a.fails, a.is_special));
    default: break;
  }
  if (expr.type == Type::Real) return {floats_.apply(unary.op, a), a.fails};
  return to_int(unary.op == UnaryOp::Negate ? -a.value : absolute_value(a.value));
}

/// After a fault an int may have any value, but the bounds of a real must hold even then. So a value outside
/// the range is replaced.
z3::expr ExpressionEncoder::int_to_real(const z3::expr& integer, const ir::Range& range) {
  std::int64_t value = 0;
  if (integer.is_numeral_i64(value))
    return solver_.reals().constant(std::clamp(static_cast<ir::Value>(value), range.low, range.high));
  return solver_.reals().from_int(
      ite(solver_.is_within(integer, Type::Int, range), integer, solver_.constant(Type::Int, range.low)),
      range);
}

EncodedExpr ExpressionEncoder::encode(const ir::Binary& binary, const ir::Expr& expr) {
  const EncodedExpr& a = (*this)(binary.lhs);
  const EncodedExpr& b = (*this)(binary.rhs);
  if (binary.op == BinaryOp::And)
    return finite_term(both(a.value, b.value), either(a.fails, both(a.value, b.fails)));
  if (binary.op == BinaryOp::Or)
    return finite_term(either(a.value, b.value), either(a.fails, both(negation(a.value), b.fails)));
  const z3::expr fails = either(a.fails, b.fails);
  if (counts_ticks(binary)) return finite_term(solver_.reals().add_ticks(a.value, b.value), fails);
  if (expr.type == Type::Real) return {floats_.apply(binary.op, a, b), fails};
  if (pool_[binary.lhs].type == Type::Real) return finite_term(floats_.compare(binary.op, a, b), fails);
  const EncodedExpr result =
      fold_constants(expr.type == Type::Bool ? finite_term(compare(binary.op, a.value, b.value), false_term())
                                             : encode_int_operation(binary, a.value, b.value),
                     a.value, b.value);
  const bool may_fail =
      range_of(binary.op, expr.type, value_range(pool_[binary.lhs]), value_range(pool_[binary.rhs])).may_fail;
  return finite_term(result.value, may_fail ? either(fails, result.fails) : fails);
}

bool ExpressionEncoder::counts_ticks(const ir::Binary& binary) const {
  const auto* count = std::get_if<ir::Read>(&pool_[binary.lhs].node);
  return binary.op == BinaryOp::Add && count != nullptr && encoding_.model[count->variable].is_integral &&
         pool_.constant_value(binary.rhs) == 1;
}

EncodedExpr ExpressionEncoder::checked_int(const z3::expr& integer, const z3::expr& fails) {
  return finite_term(integer,
                     either(fails, !solver_.is_within(integer, Type::Int, ir::Range::of(Type::Int))));
}

/// The result has only the operation's own failures, and not those of its operands.
EncodedExpr ExpressionEncoder::encode_int_operation(const ir::Binary& binary, const z3::expr& a,
                                                    const z3::expr& b) {
  const ir::Range& left = pool_[binary.lhs].range;
  const ir::Range& right = pool_[binary.rhs].range;
  if ((binary.op == BinaryOp::Modulo || binary.op == BinaryOp::Remainder) && left.low >= 0 && right.low > 0) {
    // A counter that wraps around needs no division, which is hard for Z3.
    const bool wraps_once = left.high < 2 * right.low;
    return finite_term(wraps_once ? ite(a < b, a, a - b) : mod(a, b), false_term());
  }
  switch (binary.op) {
    case BinaryOp::Add: return checked_int(a + b, false_term());
    case BinaryOp::Subtract: return checked_int(a - b, false_term());
    case BinaryOp::Multiply: return checked_int(a * b, false_term());
    case BinaryOp::Min: return finite_term(ite(a < b, a, b), false_term());
    case BinaryOp::Max: return finite_term(ite(a < b, b, a), false_term());
    case BinaryOp::Modulo: return finite_term(mod(a, b), b <= 0);
    case BinaryOp::Quotient: return checked_int(truncating_division(a, b), b == 0);
    case BinaryOp::Remainder: return finite_term(ite(a >= 0, mod(a, b), -mod(-a, b)), b == 0);
    case BinaryOp::CheckIndex: return finite_term(a, a < 0 || a >= b);
    case BinaryOp::Power: return checked_int(power(a, b, right), b < 0);
    default: return finite_term(bitwise(binary, a, b), false_term());
  }
}

/// Encodes and, or and xor in integer arithmetic, bit by bit in two's complement.
z3::expr ExpressionEncoder::bitwise(const ir::Binary& binary, const z3::expr& a, const z3::expr& b) {
  const ir::Range& left = pool_[binary.lhs].range;
  const ir::Range& right = pool_[binary.rhs].range;
  const double largest = std::max({left.high, right.high, -left.low, -right.low});
  const auto width = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(largest)));
  z3::expr sum = context_.int_val(0);
  for (unsigned position = 0; position <= width; ++position) {  // The last bit is the sign.
    const z3::expr weight = context_.int_val(std::int64_t{1} << position);
    const z3::expr x = position < width ? mod(a / weight, 2) == 1 : a < 0;
    const z3::expr y = position < width ? mod(b / weight, 2) == 1 : b < 0;
    const z3::expr with_either = binary.op == BinaryOp::BitOr ? x || y : x != y;
    rebind(sum, sum + ite(binary.op == BinaryOp::BitAnd ? x && y : with_either,
                          position < width ? weight : -weight, context_.int_val(0)));
  }
  return sum;
}

/// Writes out the product for each possible exponent up to 32. A larger one gives an uninterpreted function.
z3::expr ExpressionEncoder::power(const z3::expr& base, const z3::expr& exponent,
                                  const ir::Range& exponents) {
  const z3::sort sort = context_.int_sort();
  z3::expr product = context_.int_val(1);
  z3::expr result = context_.function("int_pow", sort, sort, sort)(base, exponent);
  for (int factors = 0; factors <= std::min(exponents.high, 32.0);
       ++factors, rebind(product, product * base)) {
    if (exponents.contains(factors))
      rebind(result, exponents.is_point() ? product : ite(exponent == factors, product, result));
  }
  return result;
}

}  // namespace assay::smt
