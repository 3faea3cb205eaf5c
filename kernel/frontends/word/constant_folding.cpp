#include "kernel/frontends/word/constant_folding.h"

#include <charconv>
#include <cmath>
#include <functional>

namespace assay::word {
namespace {

using ExpressionKind = Expression::Kind;
using FoldResult = std::optional<FoldedValue>;

FoldedValue from_bool(bool holds) { return {holds ? 1.0 : 0.0, true}; }

FoldResult evaluate_literal(const Expression& literal) {
  const std::string_view text = literal.span.text();
  if (literal.kind == ExpressionKind::Boolean) return from_bool(text == "true");
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  double number = 0;
  const std::chars_format format = is_hex ? std::chars_format::hex : std::chars_format::general;
  if (std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number, format).ec != std::errc())
    return std::nullopt;
  if (is_hex && number > INT32_MAX && number <= UINT32_MAX) number -= 0x1p32;  // It is a 32-bit pattern.
  return FoldedValue{number, literal.kind == ExpressionKind::Integer};
}

template <class Operation>
FoldResult arithmetic(FoldedValue a, FoldedValue b) {
  const double number = Operation()(a.number, b.number);
  const bool is_integer = a.is_integer && b.is_integer;
  return std::isfinite(number) ? FoldResult({is_integer ? std::trunc(number) : number, is_integer})
                               : std::nullopt;
}

template <class Relation>
FoldResult comparison(FoldedValue a, FoldedValue b) {
  return from_bool(Relation()(a.number, b.number));
}

template <class Operation>
FoldResult bitwise(FoldedValue a, FoldedValue b) {
  if (!a.is_integer || !b.is_integer) return std::nullopt;
  return FoldedValue{static_cast<double>(Operation()(std::llround(a.number), std::llround(b.number))), true};
}

FoldResult combine(std::string_view op, const FoldResult& a, const FoldResult& b) {
  if (op == "&&" || op == "||") {
    const bool decisive = op == "||";
    const auto decides = [&](const FoldResult& side) { return side && (side->number != 0) == decisive; };
    if (decides(a) || decides(b)) return from_bool(decisive);
    return a && b ? FoldResult(from_bool(!decisive)) : std::nullopt;
  }
  static const std::map<std::string_view, FoldResult (*)(FoldedValue, FoldedValue)> operations{
      {"+", arithmetic<std::plus<>>},       {"-", arithmetic<std::minus<>>},
      {"*", arithmetic<std::multiplies<>>}, {"/", arithmetic<std::divides<>>},
      {"==", comparison<std::equal_to<>>},  {"!=", comparison<std::not_equal_to<>>},
      {"<", comparison<std::less<>>},       {"<=", comparison<std::less_equal<>>},
      {">", comparison<std::greater<>>},    {">=", comparison<std::greater_equal<>>},
      {"&", bitwise<std::bit_and<>>},       {"|", bitwise<std::bit_or<>>}};
  const auto found = operations.find(op);
  return a && b && found != operations.end() ? found->second(*a, *b) : std::nullopt;
}

}  // namespace

FoldedValue FoldedValue::converted_to(const DictionaryType& type) const {
  const double converted = type.convert(number);
  return {type.base == ScalarType::Float ? static_cast<float>(converted) : converted, !is_real(type.base)};
}

FoldResult evaluate(const Expression& expression, const KnownValues& known) {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case ExpressionKind::Integer:
    case ExpressionKind::Real:
    case ExpressionKind::Boolean: return evaluate_literal(expression);
    case ExpressionKind::Name: {
      const auto found = known.find(expression.span.text());
      return found == known.end() ? std::nullopt : FoldResult(found->second);
    }
    case ExpressionKind::Prefix: {
      // -x is computed as 0 - x, and !x as 0 == x.
      const std::string_view op = expression.tokens.front().text();
      return combine(op == "!" ? "==" : op, FoldedValue{0, true}, evaluate(operands.front(), known));
    }
    case ExpressionKind::Chain: {
      FoldResult result = evaluate(operands.front(), known);
      for (std::size_t i = 1; i < operands.size(); ++i)
        result = combine(expression.tokens[i - 1].text(), result, evaluate(operands[i], known));
      return result;
    }
    default: return std::nullopt;
  }
}

}  // namespace assay::word
