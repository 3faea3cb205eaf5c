#include "kernel/front/word/evaluation.h"

#include <charconv>
#include <cmath>
#include <functional>

namespace assay::word {
namespace {

using Kind = Expression::Kind;
using Result = std::optional<Value>;

Value truth(bool holds) { return {holds ? 1.0 : 0.0, true}; }

Result of_literal(const Expression& literal) {
  const std::string_view text = literal.span.text();
  if (literal.kind == Kind::Boolean) return truth(text == "true");
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  double number = 0;
  const std::chars_format format = is_hex ? std::chars_format::hex : std::chars_format::general;
  if (std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number, format).ec != std::errc())
    return std::nullopt;
  if (is_hex && number > INT32_MAX && number <= UINT32_MAX) number -= 0x1p32;  // It is a 32-bit pattern.
  return Value{number, literal.kind == Kind::Integer};
}

template <class Operation>
Result arithmetic(Value a, Value b) {
  const double number = Operation()(a.number, b.number);
  const bool is_whole = a.is_whole && b.is_whole;
  return std::isfinite(number) ? Result({is_whole ? std::trunc(number) : number, is_whole}) : std::nullopt;
}

template <class Relation>
Result comparison(Value a, Value b) {
  return truth(Relation()(a.number, b.number));
}

template <class Operation>
Result bitwise(Value a, Value b) {
  if (!a.is_whole || !b.is_whole) return std::nullopt;
  return Value{static_cast<double>(Operation()(std::llround(a.number), std::llround(b.number))), true};
}

Result combine(std::string_view op, const Result& a, const Result& b) {
  if (op == "&&" || op == "||") {
    const bool decisive = op == "||";
    const auto decides = [&](const Result& side) { return side && (side->number != 0) == decisive; };
    if (decides(a) || decides(b)) return truth(decisive);
    return a && b ? Result(truth(!decisive)) : std::nullopt;
  }
  static const std::map<std::string_view, Result (*)(Value, Value)> operations{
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

Value Value::stored_in(const DataType& type) const {
  const double converted = type.convert(number);
  return {type.base == Type::Float ? static_cast<float>(converted) : converted, !is_real(type.base)};
}

Result evaluate(const Expression& expression, const Knowledge& known) {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Kind::Integer:
    case Kind::Real:
    case Kind::Boolean: return of_literal(expression);
    case Kind::Name: {
      const auto found = known.find(expression.span.text());
      return found == known.end() ? std::nullopt : Result(found->second);
    }
    case Kind::Prefix: {
      const std::string_view op = expression.marks.front().text();
      return combine(op == "!" ? "==" : op, Value{0, true}, evaluate(operands.front(), known));
    }
    case Kind::Chain: {
      Result result = evaluate(operands.front(), known);
      for (std::size_t i = 1; i < operands.size(); ++i)
        result = combine(expression.marks[i - 1].text(), result, evaluate(operands[i], known));
      return result;
    }
    default: return std::nullopt;
  }
}

}  // namespace assay::word
