#include "kernel/frontends/prism/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernel/frontends/prism/grammar.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::ExprPool;
using ir::Type;

std::string_view describe(Type type) {
  constexpr std::array names{"a Boolean", "an int", "a double"};
  return names.at(static_cast<std::size_t>(type));
}

Type number_type(const ExprPool& pool, const PrismTerm& term) {
  if (pool[term.id].type == Type::Bool) {
    reject(term.span, "expected a number, but this is a Boolean", "to count it, write (condition ? 1 : 0)");
  }
  return pool[term.id].type;
}

Type wider_number(const ExprPool& pool, const PrismTerm& a, const PrismTerm& b) {
  const Type first = number_type(pool, a);
  return std::max(first, number_type(pool, b));
}

/// Returns the type to which two values are converted for `=`, `!=` or `? :`.
Type common_type(const ExprPool& pool, const PrismTerm& a, const PrismTerm& b) {
  return pool[a.id].type == Type::Bool ? Type::Bool : wider_number(pool, a, b);
}

ExprId combine(ExprPool& pool, BinaryOp op, Type type, const PrismTerm& a, const PrismTerm& b) {
  const ExprId lhs = convert(pool, a, type);
  return pool.binary(op, lhs, convert(pool, b, type));
}

ExprId apply_infix(ExprPool& pool, std::string_view op, const PrismTerm& a, const PrismTerm& b) {
  if (op == "=>") return combine(pool, BinaryOp::Or, Type::Bool, {apply_prefix(pool, "!", a), a.span}, b);
  if (op == "<=>") return combine(pool, BinaryOp::Equal, Type::Bool, a, b);
  if (op == "=") return combine(pool, BinaryOp::Equal, common_type(pool, a, b), a, b);
  if (op == "!=") return combine(pool, BinaryOp::NotEqual, common_type(pool, a, b), a, b);
  if (op == "/") return combine(pool, BinaryOp::Divide, Type::Real, a, b);
  if (op == ">") return apply_infix(pool, "<", b, a);
  if (op == ">=") return apply_infix(pool, "<=", b, a);
  static const std::map<std::string_view, BinaryOp> on_numbers{
      {"+", BinaryOp::Add},   {"-", BinaryOp::Subtract}, {"*", BinaryOp::Multiply},
      {"^", BinaryOp::Power}, {"pow", BinaryOp::Power},  {"min", BinaryOp::Min},
      {"max", BinaryOp::Max}, {"<", BinaryOp::Less},     {"<=", BinaryOp::LessEqual}};
  return combine(pool, on_numbers.at(op), wider_number(pool, a, b), a, b);
}

void expect_arguments(const Span& name, std::span<const PrismTerm> arguments, std::size_t count) {
  if (arguments.size() == count) return;
  reject(name, fmt::format("'{}' takes {}, not {}", name.text(),
                           count == 1 ? "one argument" : "two arguments", arguments.size()));
}

}  // namespace

ExprId convert(ExprPool& pool, const PrismTerm& term, Type wanted) {
  const Type type = pool[term.id].type;
  if (type == wanted) return term.id;
  if (wanted != Type::Bool) number_type(pool, term);
  if (wanted == Type::Real) return pool.as_real(term.id);
  reject(term.span, fmt::format("expected {}, but this is {}", describe(wanted), describe(type)),
         wanted == Type::Int ? "floor, ceil and round give ints" : "");
}

ExprId apply_prefix(ExprPool& pool, std::string_view op, const PrismTerm& operand) {
  if (op == "!") return pool.negation(convert(pool, operand, Type::Bool));
  number_type(pool, operand);
  return pool.unary(ir::UnaryOp::Negate, operand.id);
}

ExprId apply_chain(ExprPool& pool, std::span<const Span> ops, std::span<const PrismTerm> terms) {
  const std::string_view first = ops.front().text();
  if (first == "&" || first == "|") {
    std::vector<ExprId> conditions;
    for (const PrismTerm& term : terms) conditions.push_back(convert(pool, term, Type::Bool));
    return first == "&" ? pool.all_of(conditions) : pool.any_of(conditions);
  }
  if (first == "^" || first == "=>") {
    PrismTerm result = terms.back();
    for (std::size_t i = ops.size(); i-- > 0;) {
      result = {apply_infix(pool, first, terms[i], result), terms[i].span.through(result.span)};
    }
    return result.id;
  }
  PrismTerm result = terms.front();
  for (std::size_t i = 0; i < ops.size(); ++i) {
    result = {apply_infix(pool, ops[i].text(), result, terms[i + 1]), result.span.through(terms[i + 1].span)};
  }
  return result.id;
}

ExprId apply_conditional(ExprPool& pool, std::span<const PrismTerm> terms) {
  PrismTerm result = terms.back();
  for (std::size_t i = terms.size() - 1; i > 0; i -= 2) {
    const ExprId condition = convert(pool, terms[i - 2], Type::Bool);
    const Type type = common_type(pool, terms[i - 1], result);
    const ExprId yes = convert(pool, terms[i - 1], type);
    result = {pool.select(condition, yes, convert(pool, result, type)),
              terms[i - 2].span.through(result.span)};
  }
  return result.id;
}

ExprId apply_function(ExprPool& pool, const Span& name, std::span<const PrismTerm> arguments) {
  static const std::map<std::string_view, ir::UnaryOp> roundings{
      {"floor", ir::UnaryOp::Floor}, {"ceil", ir::UnaryOp::Ceil}, {"round", ir::UnaryOp::Round}};
  const std::string_view function = name.text();
  const auto& known = grammar().functions;
  if (std::ranges::find(known, function) == known.end()) {
    reject(name, fmt::format("unknown function '{}'", function),
           did_you_mean(function, {known.begin(), known.end()}));
  }
  if (const auto rounding = roundings.find(function); rounding != roundings.end()) {
    expect_arguments(name, arguments, 1);
    const PrismTerm& number = arguments.front();
    return number_type(pool, number) == Type::Int ? number.id : pool.unary(rounding->second, number.id);
  }
  if (function == "min" || function == "max") {
    if (arguments.empty()) expect_arguments(name, arguments, 2);
    PrismTerm result = arguments.front();
    number_type(pool, result);
    for (const PrismTerm& next : arguments.subspan(1)) result.id = apply_infix(pool, function, result, next);
    return result.id;
  }
  expect_arguments(name, arguments, 2);
  if (function == "mod") return combine(pool, BinaryOp::Modulo, Type::Int, arguments[0], arguments[1]);
  if (function == "pow") return apply_infix(pool, function, arguments[0], arguments[1]);
  const ExprId log_of_number = pool.unary(ir::UnaryOp::Log, convert(pool, arguments[0], Type::Real));
  const ExprId log_of_base = pool.unary(ir::UnaryOp::Log, convert(pool, arguments[1], Type::Real));
  return pool.binary(BinaryOp::Divide, log_of_number, log_of_base);
}

}  // namespace assay::prism
