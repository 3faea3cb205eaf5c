#include "kernel/smt/real_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <numbers>

#include "kernel/ir/elementary.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::Range;
using ir::UnaryOp;
using TermBounds = RealEncoder::TermBounds;
using AbstractedTermKind = RealEncoder::AbstractedTerm::Kind;

/// At first, rounding errors are bounded by constants, because a relative bound makes Z3 split on the sign
/// and gives it long coefficients. If a result may be much larger than this magnitude, a second, tighter
/// constant applies while it is not.
constexpr double moderate_magnitude = 0x1p20;
constexpr int max_factors = 32;

/// Returns the largest power of two that divides the value.
double granularity_of(double value) {
  if (value == 0) return ir::infinity;
  int exponent = 0;
  const auto significand = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  return std::ldexp(1, exponent - 53 + std::countr_zero(significand));
}

bool is_power_of_two(const TermBounds& a) {
  return a.range.is_point() && std::abs(a.range.low) == a.granularity;
}
bool has_value(const TermBounds& a, double value) { return a.range.is_point() && a.range.low == value; }

/// Whether the format has enough digits to represent every number with these bounds exactly.
bool fits(const TermBounds& a, const BinaryFormat& format) {
  return a.granularity >= std::ldexp(1, format.min_exponent) &&
         a.range.max_magnitude() < std::ldexp(a.granularity, format.precision);
}

/// Returns the bounds of a term that equals one of the two terms and lies in the range.
TermBounds join_bounds(const TermBounds& a, const TermBounds& b, const Range& range) {
  return {range, std::min(a.granularity, b.granularity), a.is_single_precision && b.is_single_precision};
}

z3::expr exact_operation(BinaryOp op, const z3::expr& a, const z3::expr& b) {
  // Commutative operands are sorted, so that a + b and b + a become the same term.
  const bool is_in_order = a.id() <= b.id();
  switch (op) {
    case BinaryOp::Add: return is_in_order ? a + b : b + a;
    case BinaryOp::Multiply: return is_in_order ? a * b : b * a;
    case BinaryOp::Subtract: return a - b;
    case BinaryOp::Divide: return a / b;
    default: unreachable();
  }
}

/// Returns the first convergent of the number's continued fraction that is within the tolerance.
mpq_class convergent_near(const mpq_class& positive, const mpq_class& tolerance) {
  std::array<mpz_class, 2> numerators{0, 1};
  std::array<mpz_class, 2> denominators{1, 0};
  for (mpq_class rest = positive;; rest = 1 / (rest - mpz_class(rest))) {
    const mpz_class term(rest);
    numerators = {numerators[1], term * numerators[1] + numerators[0]};
    denominators = {denominators[1], term * denominators[1] + denominators[0]};
    mpq_class convergent(numerators[1], denominators[1]);
    if (abs(convergent - positive) <= tolerance) return convergent;
  }
}

struct FunctionSignature {
  const char* name;
  Range range;  ///< The range of its finite values, whether exact or rounded.
};

FunctionSignature signature_of(RealEncoder::RealFunction function) {
  constexpr double half_turn = std::numbers::pi + 1e-12;
  if (const auto* binary = std::get_if<BinaryOp>(&function))
    return *binary == BinaryOp::Power ? FunctionSignature{"pow", {}}
                                      : FunctionSignature{"atan2", {-half_turn, half_turn}};
  switch (std::get<UnaryOp>(function)) {
    case UnaryOp::Log: return {"log", {}};
    case UnaryOp::Exp: return {"exp", {0, ir::infinity}};
    case UnaryOp::Sqrt: return {"sqrt", {0, ir::infinity}};
    case UnaryOp::Sin: return {"sin", {-1, 1}};
    case UnaryOp::Cos: return {"cos", {-1, 1}};
    case UnaryOp::Tan: return {"tan", {}};
    case UnaryOp::Atan: return {"atan", {-half_turn / 2, half_turn / 2}};
    default: unreachable();
  }
}

/// Returns the range of the function in floating point, given the ranges of its operands.
Range computed_range(RealEncoder::RealFunction function, const Range& first, const Range& last) {
  const Range range = match(
      function, [&](UnaryOp op) { return range_of(op, ir::Type::Real, first); },
      [&](BinaryOp op) { return range_of(op, ir::Type::Real, first, last); });
  if (range.is_finite()) return range;
  if (function == RealEncoder::RealFunction(UnaryOp::Log)) return {-746, 710};
  // No double within the domain of our tangent is nearer than 1e-30 to a pole.
  return function == RealEncoder::RealFunction(UnaryOp::Tan) ? Range{-1e30, 1e30}
                                                             : signature_of(function).range;
}

}  // namespace

z3::expr RealEncoder::record_bounds(const z3::expr& term, const TermBounds& bounds) {
  bounds_.try_emplace(term.id(), term, bounds).first->second.second = bounds;
  return term;
}

z3::expr RealEncoder::constant(ir::Value value) {
  const TermBounds bounds{{value, value}, granularity_of(value), elementary::single(value) == value};
  if (session_.uses_floating_point()) return record_bounds(numeral(context_, value), bounds);
  std::array<char, 400> digits{};
  std::to_chars(digits.begin(), digits.end(), value + 0.0, std::chars_format::fixed);
  return record_bounds(context_.real_val(digits.data()), bounds);
}

z3::expr RealEncoder::variable(const Range& range, bool is_single) {
  z3::expr fresh_variable = session_.fresh(context_.real_sort());
  if (!session_.uses_floating_point()) return fresh_variable;
  abstracted_terms_.emplace(fresh_variable.id(),
                            AbstractedTerm{AbstractedTermKind::Variable, fresh_variable, fresh_variable,
                                           is_single ? &binary32 : &binary64, context_.bool_val(true)});
  return record_bounds(fresh_variable, {{range.low, range.high}, 0, is_single});
}

z3::expr RealEncoder::from_int(const z3::expr& integer, const Range& range) {
  return record_bounds(to_real(integer), {{range.low, range.high}, 1});
}

z3::expr RealEncoder::add_ticks(const z3::expr& count, const z3::expr& more) {
  const Range a = bounds_of(count).range;
  const Range b = bounds_of(more).range;
  if (a.is_point() && b.is_point()) return constant(a.low + b.low);
  return record_bounds(count + more, {{a.low + b.low, std::nextafter(a.high + b.high, ir::infinity)}, 1});
}

z3::expr RealEncoder::negated(const z3::expr& a) {
  const auto [range, granularity, is_single] = bounds_of(a);
  return range.is_point() ? constant(-range.low)
                          : record_bounds(-a, {{-range.high, -range.low}, granularity, is_single});
}

z3::expr RealEncoder::absolute(const z3::expr& a) {
  const auto [range, granularity, is_single] = bounds_of(a);
  if (range.low >= 0) return a;
  if (range.high <= 0) return negated(a);
  return record_bounds(ite(a < 0, negated(a), a), {{0, range.max_magnitude()}, granularity, is_single});
}

z3::expr RealEncoder::minimum(const z3::expr& a, const z3::expr& b) {
  const TermBounds x = bounds_of(a);
  const TermBounds y = bounds_of(b);
  if (x.range.high <= y.range.low || y.range.high <= x.range.low) return x.range.high <= y.range.low ? a : b;
  return record_bounds(
      ite(a < b, a, b),
      join_bounds(x, y, {std::min(x.range.low, y.range.low), std::min(x.range.high, y.range.high)}));
}

z3::expr RealEncoder::maximum(const z3::expr& a, const z3::expr& b) {
  const TermBounds x = bounds_of(a);
  const TermBounds y = bounds_of(b);
  if (x.range.high <= y.range.low || y.range.high <= x.range.low) return x.range.high <= y.range.low ? b : a;
  return record_bounds(
      ite(a < b, b, a),
      join_bounds(x, y, {std::max(x.range.low, y.range.low), std::max(x.range.high, y.range.high)}));
}

z3::expr RealEncoder::compute(BinaryOp op, const z3::expr& a, const z3::expr& b) {
  if (!session_.uses_floating_point()) return exact_operation(op, a, b);
  const TermBounds x = bounds_of(a);
  const TermBounds y = bounds_of(b);
  const bool is_sum = op == BinaryOp::Add || op == BinaryOp::Subtract;
  const bool is_product = op == BinaryOp::Multiply;
  TermBounds bounds{range_of(op, ir::Type::Real, x.range, y.range)};
  if (is_product && eq(a, b) && bounds.range.is_finite()) bounds.range.low = std::max(bounds.range.low, 0.0);
  if (bounds.range.is_point()) return constant(bounds.range.low);
  if (is_product && (has_value(x, 0) || has_value(y, 0))) return constant(0);
  if (has_value(y, is_sum ? 0 : 1)) return a;
  if ((op == BinaryOp::Add && has_value(x, 0)) || (is_product && has_value(x, 1))) return b;

  std::optional<double> scale;  // The power of two by which the other operand is multiplied.
  if (is_product && is_power_of_two(x)) scale = x.granularity;
  if (!is_sum && is_power_of_two(y)) scale = is_product ? y.granularity : 1 / y.granularity;
  if (is_sum) bounds.granularity = std::min(x.granularity, y.granularity);
  if (is_product || scale)
    bounds.granularity = is_product ? x.granularity * y.granularity : x.granularity / y.granularity;
  if (!std::isfinite(bounds.granularity)) bounds.granularity = 0;

  const z3::expr exact = exact_operation(op, a, b);
  if (fits(bounds, binary64) || scale >= 1.0 ||
      (is_product && x.is_single_precision && y.is_single_precision))
    return record_bounds(exact, bounds);
  return rounded(
      {AbstractedTermKind::Rounded, exact, exact, &binary64, exact, op, {a, b}, {}, scale.has_value()},
      bounds);
}

z3::expr RealEncoder::to_single(const z3::expr& a) {
  const TermBounds x = bounds_of(a);
  if (!session_.uses_floating_point() || x.is_single_precision || fits(x, binary32)) return a;
  const Range range = range_of(UnaryOp::ToSingle, ir::Type::Real, x.range);
  if (range.is_point()) return constant(range.low);
  return rounded({AbstractedTermKind::Rounded, a, a, &binary32, a, UnaryOp::ToSingle, {a}},
                 {range, x.granularity, true});
}

/// Completes the result and the facts of the abstracted term, and registers it.
z3::expr RealEncoder::rounded(AbstractedTerm abstracted, const TermBounds& bounds) {
  const BinaryFormat& format = *abstracted.format;
  const std::uint64_t key =
      std::uint64_t{abstracted.exact.id()} << 8U | static_cast<unsigned>(format.precision);
  if (const auto known = roundings_.find(key); known != roundings_.end()) return known->second;
  const z3::expr offset = session_.fresh(context_.real_sort());
  const double size = bounds.range.max_magnitude();
  const std::optional<z3::expr> shorter = std::isfinite(size) ? with_short_factor(abstracted) : std::nullopt;
  const z3::expr approximation = shorter.value_or(abstracted.exact);
  const auto is_constant = [&](const z3::expr& operand) { return bounds_of(operand).range.is_point(); };
  const bool is_linear =
      abstracted.function == RealFunction(BinaryOp::Multiply)
          ? std::ranges::any_of(abstracted.operands, is_constant)
          : abstracted.function != RealFunction(BinaryOp::Divide) || is_constant(abstracted.operands.back());
  rebind(abstracted.result, (is_linear ? approximation : context_.real_val(0)) + offset);
  const z3::expr error = is_linear ? offset : abstracted.error();
  const auto error_bound_for = [&](double largest) {
    // Rounding adds half a unit in the last place, and the shortened factor adds less than two units.
    const mpq_class unit = format.spacing(abstracted.is_scaling ? 0 : largest);
    const z3::expr max_error =
        numeral(context_, std::max<mpq_class>(shorter ? mpq_class(4 * unit) : mpq_class(unit / 2),
                                              power_of_two(coarse_exponent)));
    return -max_error <= error && error <= max_error;
  };
  if (!std::isfinite(size) && !abstracted.is_scaling) {
    rebind(abstracted.facts, relative_error_bound(abstracted, coarse_exponent));
  } else if (size <= moderate_magnitude || abstracted.is_scaling) {
    rebind(abstracted.facts, error_bound_for(size));
  } else {
    const z3::expr is_moderate =
        constant(-moderate_magnitude) <= approximation && approximation <= constant(moderate_magnitude);
    rebind(abstracted.facts,
           error_bound_for(size) && implies(is_moderate, error_bound_for(moderate_magnitude)));
  }
  if (!is_linear) {
    abstracted.nonlinear_facts = abstracted.facts;
    rebind(abstracted.facts, is_in(offset, bounds.range));
  }
  roundings_.emplace(key, abstracted.result);
  return record_bounds(abstracted_terms_.emplace(offset.id(), std::move(abstracted)).first->second.result,
                       bounds);
}

/// The double 0.1 has a denominator of 55 bits, and Z3's simplex is a hundred times slower on products of a
/// few such numbers. So a constant factor is replaced by the first convergent of its continued fraction that
/// has a relative error of at most 2^-52, such as 1/10.
std::optional<z3::expr> RealEncoder::with_short_factor(const AbstractedTerm& abstracted) {
  const bool is_product = abstracted.function == RealFunction(BinaryOp::Multiply);
  if (abstracted.is_scaling || (!is_product && abstracted.function != RealFunction(BinaryOp::Divide)))
    return std::nullopt;
  const bool is_first = is_product && bounds_of(abstracted.operands.front()).range.is_point();
  const Range constant = bounds_of(abstracted.operands[is_first ? 0 : 1]).range;
  if (!constant.is_point() || constant.low == 0) return std::nullopt;
  const mpq_class factor = is_product ? mpq_class(constant.low) : mpq_class(1 / mpq_class(constant.low));
  const mpq_class shorter = sgn(factor) * convergent_near(abs(factor), abs(factor) * power_of_two(-52));
  if (shorter == factor) return std::nullopt;
  return numeral(context_, shorter) * abstracted.operands[is_first ? 1 : 0];
}

z3::expr RealEncoder::apply(RealFunction function, const std::vector<z3::expr>& operands) {
  const Range first = bounds_of(operands.front()).range;
  const Range last = bounds_of(operands.back()).range;
  if (session_.uses_floating_point() && first.is_point() && last.is_point()) {
    const ir::Value value = smt::compute(function, {first.low, last.low});
    if (std::isfinite(value)) return constant(value);
  }
  const FunctionSignature signature = signature_of(function);
  const std::vector<z3::sort> domain(operands.size(), context_.real_sort());
  const auto arity = static_cast<unsigned>(operands.size());
  z3::expr result =
      context_.function(signature.name, arity, domain.data(), domain.front())(arity, operands.data());
  if (abstracted_terms_.contains(result.id())) return result;

  const Range range =
      session_.uses_floating_point() ? computed_range(function, first, last) : signature.range;
  AbstractedTerm abstracted{AbstractedTermKind::Uninterpreted,
                            result,
                            result,
                            &binary64,
                            is_in(result, range),
                            function,
                            operands,
                            polynomial_facts_of(function, operands, result)};
  if (function == RealFunction(BinaryOp::Power))
    rebind(abstracted.facts, both(abstracted.facts, implies(operands.front() >= 0, result >= 0)));
  // Exact arithmetic has no refinement loop that could add these facts later.
  if (!session_.uses_floating_point())
    rebind(abstracted.facts, both(abstracted.facts, *abstracted.nonlinear_facts));
  abstracted_terms_.emplace(result.id(), std::move(abstracted));
  return record_bounds(result, {range});
}

/// Returns facts that relate a square root or an integer power to a polynomial, for which Z3 has a theory.
z3::expr RealEncoder::polynomial_facts_of(RealFunction function, const std::vector<z3::expr>& operands,
                                          const z3::expr& result) {
  const z3::expr& a = operands.front();
  const auto are_near = [&](const z3::expr& computed, const z3::expr& exact, bool may_underflow) {
    if (!session_.uses_floating_point()) return computed == exact;
    const z3::expr slack = numeral(context_, power_of_two(-50)) * absolute_value(exact) +
                           numeral(context_, may_underflow ? power_of_two(coarse_exponent) : 0);
    return exact - slack <= computed && computed <= exact + slack;
  };
  if (function == RealFunction(UnaryOp::Sqrt)) return implies(a >= 0, are_near(result * result, a, false));
  if (function != RealFunction(BinaryOp::Power)) return context_.bool_val(true);
  const Range exponent = bounds_of(operands.back()).range;
  if (!exponent.is_point() || !Range{0, max_factors}.contains(exponent) ||
      std::floor(exponent.low) != exponent.low)
    return context_.bool_val(true);
  z3::expr product = context_.real_val(1);
  for (int factors = 0; factors < exponent.low; ++factors) rebind(product, product * a);
  return are_near(result, product, true);
}

z3::expr RealEncoder::is_in(const z3::expr& term, const Range& range) {
  return both(std::isfinite(range.low) ? term >= constant(range.low) : context_.bool_val(true),
              std::isfinite(range.high) ? term <= constant(range.high) : context_.bool_val(true));
}

z3::expr RealEncoder::magnitude_exceeds(const z3::expr& a, ir::Value size) {
  const Range range = bounds_of(a).range;
  if (range.low > size || range.high < -size) return context_.bool_val(true);
  return either(range.low < -size ? a < constant(-size) : context_.bool_val(false),
                range.high > size ? a > constant(size) : context_.bool_val(false));
}

z3::expr RealEncoder::overflows(const z3::expr& a, const BinaryFormat& format) {
  return session_.uses_floating_point() ? magnitude_exceeds(a, format.largest) : context_.bool_val(false);
}

const TermBounds& RealEncoder::bounds_of(const z3::expr& term) {
  if (const auto known = bounds_.find(term.id()); known != bounds_.end()) return known->second.second;
  static const TermBounds none;
  if (!term.is_ite()) return none;
  const TermBounds a = bounds_of(term.arg(1));
  const TermBounds b = bounds_of(term.arg(2));
  return bounds_of(record_bounds(term, join_bounds(a, b, hull(a.range, b.range))));
}

const RealEncoder::AbstractedTerm* RealEncoder::find_abstracted(const z3::expr& term) const {
  const auto known = abstracted_terms_.find(term.id());
  return known != abstracted_terms_.end() ? &known->second : nullptr;
}

ir::Value compute(RealEncoder::RealFunction function, const std::vector<ir::Value>& operands) {
  return *match(
      function, [&](UnaryOp op) { return ir::apply(op, ir::Type::Real, operands.front()); },
      [&](BinaryOp op) { return ir::apply(op, ir::Type::Real, operands.front(), operands.back()); });
}

z3::expr relative_error_bound(const RealEncoder::AbstractedTerm& rounded, int min_exponent) {
  z3::context& context = rounded.result.ctx();
  const BinaryFormat& format = *rounded.format;
  const z3::expr& exact = rounded.exact;
  // A sum whose result is subnormal is exact.
  const bool is_sum = rounded.function == RealEncoder::RealFunction(BinaryOp::Add) ||
                      rounded.function == RealEncoder::RealFunction(BinaryOp::Subtract);
  const z3::expr underflow = numeral(context, is_sum ? 0 : power_of_two(min_exponent - 1));
  const z3::expr relative = numeral(context, power_of_two(-format.precision)) * exact;
  const auto is_within = [&](const z3::expr& max_error) {
    return -max_error <= rounded.error() && rounded.error() <= max_error;
  };
  z3::expr bound = implies(exact >= 0, rounded.result >= 0 && is_within(underflow + relative)) &&
                   implies(exact <= 0, rounded.result <= 0 && is_within(underflow - relative));
  if (!rounded.is_scaling) return bound;
  const z3::expr least_normal = numeral(context, power_of_two(min_exponent + format.precision - 1));
  return bound && implies(exact <= -least_normal || exact >= least_normal, rounded.error() == 0);
}

}  // namespace assay::smt
