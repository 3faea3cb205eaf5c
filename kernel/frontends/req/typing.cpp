#include "kernel/frontends/req/typing.h"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <map>

#include "kernel/support/diagnostic.h"

namespace assay::req {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::ExprPool;
using ir::UnaryOp;
using Base = ReqType::Base;

[[noreturn]] void reject_type(const TypedTerm& term, const std::string& wanted,
                              const std::string& hint = {}) {
  reject(term.span, fmt::format("expected {}, but this is {}", wanted, term.type.to_string()), hint);
}

std::string conversion_hint(const ReqType& from, const ReqType& to) {
  if (from.dimensions != to.dimensions && from.is_array())
    return to.is_array() ? "" : "pick an element, as in x[0]";
  if (from.is_real() && to.base == Base::Int) return "floor, ceil and round give ints";
  if (from.base == Base::Bool && to.is_number()) return "to count it, write (condition ? 1 : 0)";
  return from.is_number() && to.base == Base::Bool ? "compare it with something" : "";
}

/// Rejects a bit pattern such as 0x80000000, whose numeric value here differs from that in C. See
/// TypedTerm::is_bit_pattern.
void require_unambiguous_value(const TypedTerm& term) {
  if (term.is_bit_pattern)
    reject(term.span, "a hexadecimal number above 0x7FFFFFFF makes this unsigned in C, but an int is signed",
           "use it only with & | ^ ~ == and !=; for a field of bits, shift first, as in (n >> 24) & 0xFF");
}

ExprId as_int(ExprPool& pool, const TypedTerm& term) { return convert(pool, term, int_type).id(); }

/// Lowers a shift to a multiplication or division by 2^bits, so that shifting bits out to the left is an
/// overflow.
ExprId shift(ExprPool& pool, bool leftwards, ExprId value, ExprId bits) {
  const ExprId checked_bits = pool.binary(BinaryOp::CheckIndex, bits, pool.constant(ir::Type::Int, 32));
  const ExprId factor = pool.binary(BinaryOp::Power, pool.real(2), pool.as_real(checked_bits));
  return pool.unary(UnaryOp::Floor, pool.binary(leftwards ? BinaryOp::Multiply : BinaryOp::Divide,
                                                pool.as_real(value), factor));
}

ExprId are_equal(ExprPool& pool, const TypedTerm& a, const TypedTerm& b) {
  const ReqType type = common_type(a, b);
  const TypedTerm left = convert(pool, a, type);
  const TypedTerm right = convert(pool, b, type);
  const auto finite = [&](ExprId id) { return type.is_real() ? pool.unary(UnaryOp::CheckFinite, id) : id; };
  std::vector<ExprId> equalities(type.size());
  for (std::size_t i = 0; i < equalities.size(); ++i) {
    const ExprId lhs = finite(left.values[i]);
    equalities[i] = pool.binary(BinaryOp::Equal, lhs, finite(right.values[i]));
  }
  return pool.all_of(equalities);
}

}  // namespace

std::uint32_t ReqType::size() const {
  std::uint32_t product = 1;
  for (const std::uint32_t dimension : dimensions) product *= dimension;
  return product;
}

ir::Type ReqType::ir_type() const {
  if (base == Base::Bool) return ir::Type::Bool;
  return is_real() ? ir::Type::Real : ir::Type::Int;
}

ir::Range ReqType::range() const {
  if (base == Base::Enum) return {0, static_cast<double>(enumeration->enumerators->size() - 1)};
  return is_real() ? ir::Range{-ir::max_real, ir::max_real} : ir::Range::of(ir_type());
}

std::string ReqType::to_string() const {
  constexpr std::array names{"bool", "int", "float", "double"};
  std::string text = base == Base::Enum ? enumeration->name : names.at(static_cast<std::size_t>(base));
  for (const std::uint32_t dimension : dimensions) text += fmt::format("[{}]", dimension);
  return text;
}

TypedTerm convert(ExprPool& pool, const TypedTerm& term, const ReqType& wanted) {
  const ReqType& type = term.type;
  const bool base_fits = type.scalar() == wanted.scalar() || (type.is_number() && wanted.is_real());
  if (!base_fits || (type.is_array() && type.dimensions != wanted.dimensions))
    reject_type(term, wanted.to_string(), conversion_hint(type, wanted));
  if (wanted.is_real()) require_unambiguous_value(term);
  TypedTerm result{wanted, term.values, term.span};
  for (ExprId& value : result.values) {
    if (wanted.is_real()) value = pool.as_real(value);
    if (wanted.base == Base::Float && type.base != Base::Float) value = pool.unary(UnaryOp::ToSingle, value);
  }
  result.values.resize(wanted.size(), result.id());
  return result;
}

ReqType common_type(const TypedTerm& a, const TypedTerm& b) {
  ReqType type = a.type;
  if (type.is_real() || (type.is_number() && b.type.is_real())) type.base = Base::Double;
  if (type.dimensions != b.type.dimensions) reject_type(b, type.to_string());
  return type;
}

ReqType number_type(const TypedTerm& term) {
  if (!term.type.is_number() || term.type.is_array())
    reject_type(term, "a number", conversion_hint(term.type, double_type));
  require_unambiguous_value(term);
  return term.type.is_real() ? double_type : int_type;
}

ExprId convert_finite(ExprPool& pool, const TypedTerm& term, const ReqType& wanted) {
  const ExprId id = convert(pool, term, wanted).id();
  return wanted.is_real() ? pool.unary(UnaryOp::CheckFinite, id) : id;
}

TypedTerm apply_prefix(ExprPool& pool, const Span& op, const TypedTerm& operand) {
  const Span span = op.through(operand.span);
  if (op.text() == "!") return {bool_type, {pool.negation(convert(pool, operand, bool_type).id())}, span};
  if (op.text() == "~")
    return {int_type,
            {pool.binary(BinaryOp::Subtract, pool.constant(ir::Type::Int, -1), as_int(pool, operand))},
            span,
            operand.is_bit_pattern};
  const ReqType type = number_type(operand);
  return {type, {op.text() == "-" ? pool.unary(UnaryOp::Negate, operand.id()) : operand.id()}, span};
}

TypedTerm apply_infix(ExprPool& pool, std::string_view op, const TypedTerm& a, const TypedTerm& b) {
  const bool is_bitwise = op == "&" || op == "|" || op == "^";
  const auto term = [&](const ReqType& type, ExprId id) {
    return TypedTerm{type,
                     {id},
                     a.span.through(b.span),
                     is_bitwise && (a.is_bit_pattern || b.is_bit_pattern) && pool[id].range.low < 0};
  };
  if (op == "==") return term(bool_type, are_equal(pool, a, b));
  if (op == "!=") return term(bool_type, pool.negation(are_equal(pool, a, b)));
  if (op == ">" || op == ">=") return term(bool_type, apply_infix(pool, op == ">" ? "<" : "<=", b, a).id());
  if (!is_bitwise) {
    require_unambiguous_value(a);
    require_unambiguous_value(b);
  }

  static const std::map<std::string_view, BinaryOp> on_ints{
      {"%", BinaryOp::Remainder}, {"&", BinaryOp::BitAnd}, {"|", BinaryOp::BitOr}, {"^", BinaryOp::BitXor}};
  if (on_ints.contains(op) || op == "<<" || op == ">>") {
    if ((op == "&" || op == "|") && a.type == bool_type)
      reject_type(a, "int", fmt::format("for conditions, write {0}{0}", op));
    if (op == "^" && (a.type.is_real() || b.type.is_real()))
      reject_type(a.type.is_real() ? a : b, "int", "for a power, write pow(x, y)");
    const ExprId lhs = as_int(pool, a);
    const ExprId rhs = as_int(pool, b);
    return term(int_type, on_ints.contains(op) ? pool.binary(on_ints.at(op), lhs, rhs)
                                               : shift(pool, op == "<<", lhs, rhs));
  }

  const bool both_ints = number_type(a) == int_type && number_type(b) == int_type;
  const ReqType& type = both_ints ? int_type : double_type;
  static const std::map<std::string_view, BinaryOp> on_numbers{
      {"+", BinaryOp::Add},    {"-", BinaryOp::Subtract},  {"*", BinaryOp::Multiply},
      {"/", BinaryOp::Divide}, {"min", BinaryOp::Min},     {"max", BinaryOp::Max},
      {"<", BinaryOp::Less},   {"<=", BinaryOp::LessEqual}};
  // An operation that could turn a NaN or an infinity into an ordinary value must check its operands first.
  const bool passes_nan_on = op == "+" || op == "-" || op == "*";
  const ExprId lhs = passes_nan_on || op == "/" ? convert(pool, a, type).id() : convert_finite(pool, a, type);
  const ExprId rhs = passes_nan_on ? convert(pool, b, type).id() : convert_finite(pool, b, type);
  return term(op.starts_with('<') ? bool_type : type,
              pool.binary(both_ints && op == "/" ? BinaryOp::Quotient : on_numbers.at(op), lhs, rhs));
}

TypedTerm select_term(ExprPool& pool, ExprId condition, const TypedTerm& yes, const TypedTerm& no) {
  const ReqType type = common_type(yes, no);
  TypedTerm result = convert(pool, yes, type);
  const TypedTerm otherwise = convert(pool, no, type);
  result.is_bit_pattern = yes.is_bit_pattern || no.is_bit_pattern;
  for (std::size_t i = 0; i < result.values.size(); ++i)
    result.values[i] = pool.select(condition, result.values[i], otherwise.values[i]);
  return result;
}

TypedTerm make_array(ExprPool& pool, std::span<const TypedTerm> elements, const Span& span) {
  TypedTerm widest{elements.front().type};
  for (const TypedTerm& element : elements) widest.type = common_type(widest, element);
  TypedTerm result{widest.type, {}, span};
  for (const TypedTerm& element : elements) {
    const std::vector<ExprId> values = convert(pool, element, widest.type).values;
    result.values.insert(result.values.end(), values.begin(), values.end());
    result.is_bit_pattern = result.is_bit_pattern || element.is_bit_pattern;
  }
  result.type.dimensions.insert(result.type.dimensions.begin(), static_cast<std::uint32_t>(elements.size()));
  return result;
}

}  // namespace assay::req
