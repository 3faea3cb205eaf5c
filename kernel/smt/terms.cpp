#include "kernel/smt/terms.h"

#include <algorithm>
#include <bit>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

Term plain(const z3::expr& value, const z3::expr& fails) { return {Float::finite(value), fails}; }

z3::expr floor_of(const z3::expr& real) { return {real.ctx(), Z3_mk_real2int(real.ctx(), real)}; }

/// Rounds towards zero, as C does. Z3's own integer division is Euclidean.
z3::expr truncated(const z3::expr& a, const z3::expr& b) { return ite(a >= 0, a / b, -(-a / b)); }

/// Compares two ints or two bools.
z3::expr compare(BinaryOp op, const z3::expr& a, const z3::expr& b) {
  if (op == BinaryOp::Less || op == BinaryOp::LessEqual) return op == BinaryOp::Less ? a < b : a <= b;
  return op == BinaryOp::Equal ? a == b : a != b;
}

/// Folds an operation on constants, so that the code of inactive modes is not encoded.
Term folded(Term term, const z3::expr& a, const z3::expr& b) {
  if (!a.is_numeral() || !b.is_numeral()) return term;
  return plain(term.value.simplify(), term.fails.simplify());
}

ir::Range values_of(const ir::Expr& expr) { return {expr.range.low, expr.range.high}; }

}  // namespace

Encoding::Encoding(const ir::Model& encoded, Solver& its_solver)
    : model(encoded), solver(its_solver), uniform_draws(find_uniform_draws(model)) {
  for (const auto& [share, draw] : uniform_draws) drawn_values.emplace(draw.value, share);
}

const Term& Terms::operator()(ir::ExprId id) {
  if (const auto known = known_.find(id); known != known_.end()) return known->second;
  if (const auto drawn = encoding_.drawn_values.find(id); drawn != encoding_.drawn_values.end())
    return known_.emplace(id, plain(values_[index(drawn->second)], no())).first->second;
  const ir::Expr& expr = pool_[id];
  if (expr.type == Type::Real && !std::holds_alternative<ir::Constant>(expr.node))
    solver_.session().has_computed_with_reals = true;
  Term term = match(
      expr.node,
      [&](const ir::Constant& constant) {
        return expr.type == Type::Real ? Term{floats_.constant(constant.value), no()}
                                       : plain(solver_.constant(expr.type, constant.value), no());
      },
      [&](const ir::Read& read) { return plain(values_[index(read.variable)], no()); },
      [&](const ir::Element& element) { return of(element); },
      [](const ir::Lookup&) -> Term { unreachable(); },
      [&](const ir::Unary& unary) { return of(unary, expr); },
      [&](const ir::Binary& binary) { return of(binary, expr); },
      [&](const ir::Select& select) {
        const Term& condition = (*this)(select.condition);
        const Term& a = (*this)(select.yes);
        const Term& b = (*this)(select.no);
        return Term{choose(condition.value, a, b),
                    either(condition.fails, choose(condition.value, a.fails, b.fails))};
      });
  if (!expr.range.may_fail) rebind(term.fails, no());
  if (expr.range.is_finite()) {
    for (z3::expr* flag : {&term.is_special, &term.is_nan, &term.is_minus}) rebind(*flag, no());
  }
  return known_.emplace(id, std::move(term)).first->second;
}

Term Terms::of(const ir::Element& element) {
  const Term& place = (*this)(element.place);
  const std::function<z3::expr(int, int)> among = [&](int first, int end) {
    if (end - first == 1) return values_[index(element.array[first])];
    const int middle = (first + end) / 2;
    const z3::expr is_before = place.value < middle;
    return choose(place.value.is_numeral() ? is_before.simplify() : is_before, among(first, middle),
                  among(middle, end));
  };
  return plain(among(0, static_cast<int>(element.array.size)), place.fails);
}

Term Terms::of(const ir::Unary& unary, const ir::Expr& expr) {
  const Term& a = (*this)(unary.operand);
  const auto to_int = [&](const z3::expr& integer) {
    return folded(fitting(integer, either(a.fails, a.is_special)), a.value, a.value);
  };
  switch (unary.op) {
    case UnaryOp::Not: return plain(negation(a.value), a.fails);
    case UnaryOp::Recall: return plain(a.value, either(a.fails, negation(a.value)));
    case UnaryOp::ToReal: return plain(widened(a.value, values_of(expr)), a.fails);
    case UnaryOp::Floor: return to_int(floor_of(a.value));
    case UnaryOp::Ceil: return to_int(-floor_of(-a.value));
    case UnaryOp::Round: return to_int(floor_of(a.value + context_.real_val(1, 2)));
    case UnaryOp::Finite: return plain(a.value, either(a.fails, a.is_special));
    default: break;
  }
  if (expr.type == Type::Real) return {floats_.apply(unary.op, a), a.fails};
  return to_int(unary.op == UnaryOp::Negate ? -a.value : size_of(a.value));
}

/// After a fault an int may have any value, but the bounds of a real must hold even then. So a value outside
/// the range is replaced.
z3::expr Terms::widened(const z3::expr& integer, const ir::Range& range) {
  std::int64_t value = 0;
  if (integer.is_numeral_i64(value))
    return solver_.reals().constant(std::clamp(static_cast<ir::Value>(value), range.low, range.high));
  return solver_.reals().from_int(
      ite(solver_.is_within(integer, Type::Int, range), integer, solver_.constant(Type::Int, range.low)),
      range);
}

Term Terms::of(const ir::Binary& binary, const ir::Expr& expr) {
  const Term& a = (*this)(binary.lhs);
  const Term& b = (*this)(binary.rhs);
  if (binary.op == BinaryOp::And)
    return plain(both(a.value, b.value), either(a.fails, both(a.value, b.fails)));
  if (binary.op == BinaryOp::Or)
    return plain(either(a.value, b.value), either(a.fails, both(negation(a.value), b.fails)));
  const z3::expr fails = either(a.fails, b.fails);
  if (counts_ticks(binary)) return plain(solver_.reals().count_on(a.value, b.value), fails);
  if (expr.type == Type::Real) return {floats_.apply(binary.op, a, b), fails};
  if (pool_[binary.lhs].type == Type::Real) return plain(floats_.compare(binary.op, a, b), fails);
  const Term own = folded(expr.type == Type::Bool ? plain(compare(binary.op, a.value, b.value), no())
                                                  : on_ints(binary, a.value, b.value),
                          a.value, b.value);
  const bool may_fail =
      range_of(binary.op, expr.type, values_of(pool_[binary.lhs]), values_of(pool_[binary.rhs])).may_fail;
  return plain(own.value, may_fail ? either(fails, own.fails) : fails);
}

bool Terms::counts_ticks(const ir::Binary& binary) const {
  const auto* count = std::get_if<ir::Read>(&pool_[binary.lhs].node);
  return binary.op == BinaryOp::Add && count != nullptr && encoding_.model[count->variable].is_whole &&
         pool_.constant_value(binary.rhs) == 1;
}

Term Terms::fitting(const z3::expr& integer, const z3::expr& fails) {
  return plain(integer, either(fails, !solver_.is_within(integer, Type::Int, ir::Range::of(Type::Int))));
}

/// The result has only the operation's own failures, and not those of its operands.
Term Terms::on_ints(const ir::Binary& binary, const z3::expr& a, const z3::expr& b) {
  const ir::Range& left = pool_[binary.lhs].range;
  const ir::Range& right = pool_[binary.rhs].range;
  if ((binary.op == BinaryOp::Modulo || binary.op == BinaryOp::Remainder) && left.low >= 0 && right.low > 0) {
    // A counter that wraps around needs no division, which is hard for Z3.
    const bool wraps_once = left.high < 2 * right.low;
    return plain(wraps_once ? ite(a < b, a, a - b) : mod(a, b), no());
  }
  switch (binary.op) {
    case BinaryOp::Add: return fitting(a + b, no());
    case BinaryOp::Subtract: return fitting(a - b, no());
    case BinaryOp::Multiply: return fitting(a * b, no());
    case BinaryOp::Min: return plain(ite(a < b, a, b), no());
    case BinaryOp::Max: return plain(ite(a < b, b, a), no());
    case BinaryOp::Modulo: return plain(mod(a, b), b <= 0);
    case BinaryOp::Quotient: return fitting(truncated(a, b), b == 0);
    case BinaryOp::Remainder: return plain(ite(a >= 0, mod(a, b), -mod(-a, b)), b == 0);
    case BinaryOp::Index: return plain(a, a < 0 || a >= b);
    case BinaryOp::Power: return fitting(power(a, b, right), b < 0);
    default: return plain(bitwise(binary, a, b), no());
  }
}

z3::expr Terms::bitwise(const ir::Binary& binary, const z3::expr& a, const z3::expr& b) {
  const ir::Range& left = pool_[binary.lhs].range;
  const ir::Range& right = pool_[binary.rhs].range;
  const double largest = std::max({left.high, right.high, -left.low, -right.low});
  const auto width = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(largest)));
  z3::expr sum = context_.int_val(0);
  for (unsigned place = 0; place <= width; ++place) {  // The last bit is the sign.
    const z3::expr weight = context_.int_val(std::int64_t{1} << place);
    const z3::expr x = place < width ? mod(a / weight, 2) == 1 : a < 0;
    const z3::expr y = place < width ? mod(b / weight, 2) == 1 : b < 0;
    const z3::expr with_either = binary.op == BinaryOp::BitOr ? x || y : x != y;
    rebind(sum, sum + ite(binary.op == BinaryOp::BitAnd ? x && y : with_either,
                          place < width ? weight : -weight, context_.int_val(0)));
  }
  return sum;
}

z3::expr Terms::power(const z3::expr& base, const z3::expr& exponent, const ir::Range& exponents) {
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
