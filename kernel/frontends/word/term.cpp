#include "kernel/frontends/word/term.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/grammar.h"

namespace assay::word {
namespace {

int precedence_of(std::string_view op) {
  return std::ranges::find(req::grammar().infix, op, &syntax::OperatorInfo::symbol)->precedence;
}

/// Joins two terms with the operator. Besides the necessary parentheses, it adds some where few readers know
/// C's precedence, as in `a || (b && c)` or `(a << 1) | b`.
ReqTerm make_binary(ReqTerm left, std::string_view op, const ReqTerm& right, ScalarType type) {
  const int precedence = precedence_of(op);
  const bool is_bitwise = op == "&" || op == "|" || op == "^" || op == "<<" || op == ">>";
  const bool is_comparison = type == ScalarType::Bool && precedence > precedence_of("&&");
  int min_precedence = precedence + 1;
  if (op == "||") min_precedence = precedence_of("&&") + 1;
  if (is_comparison) min_precedence = precedence_of("<") + 1;
  if (is_bitwise) min_precedence = ReqTerm::prefix;
  std::string text = left.precedence == precedence && !is_comparison ? std::move(left.text)
                                                                     : left.as_operand(min_precedence);
  text += fmt::format(" {} {}", op, right.as_operand(min_precedence));
  return {std::move(text), type, precedence};
}

ReqTerm negation(const ReqTerm& condition) {
  return {'!' + condition.as_operand(ReqTerm::prefix), ScalarType::Bool, ReqTerm::prefix};
}

bool is_truth_value(const ReqTerm& term) { return term.literal == 0 || term.literal == 1; }

ReqTerm equality(std::string_view op, ReqTerm left, ReqTerm right) {
  if (right.type == ScalarType::Bool && is_truth_value(left)) std::swap(left, right);
  if (left.type == ScalarType::Bool && is_truth_value(right))
    return (right.literal == 1) == (op == "==") ? left : negation(left);
  if (left.type == ScalarType::Bool && right.type == ScalarType::Bool)
    return make_binary(std::move(left), op, right, ScalarType::Bool);
  return make_binary(as_number(std::move(left)), op, as_number(std::move(right)), ScalarType::Bool);
}

ReqTerm arithmetic(std::string_view op, ReqTerm left, const ReqTerm& right) {
  const bool is_real_in_c = left.is_real_in_c || right.is_real_in_c;
  bool has_real = is_real(left.type) || is_real(right.type);
  if (op == "/" && is_real_in_c && !has_real) {
    left = make_binary(make_literal(1, ScalarType::Double), "*", left, ScalarType::Double);
    has_real = true;
  }
  ReqTerm result = make_binary(std::move(left), op, right, has_real ? ScalarType::Double : ScalarType::Int);
  result.is_real_in_c = is_real_in_c;
  return result;
}

}  // namespace

ReqTerm make_literal(double value, ScalarType type) {
  return {format_literal(value, type), type, value < 0 ? ReqTerm::prefix : ReqTerm::primary, value};
}

ReqTerm as_bool(ReqTerm term) {
  if (term.type == ScalarType::Bool) return term;
  if (term.literal) return make_literal(term.literal != 0 ? 1 : 0, ScalarType::Bool);
  return make_binary(std::move(term), "!=", make_literal(0, ScalarType::Int), ScalarType::Bool);
}

ReqTerm as_number(ReqTerm term) {
  if (term.type != ScalarType::Bool) return term;
  if (term.literal) return make_literal(*term.literal, ScalarType::Int);
  return {term.as_operand(ReqTerm::conditional + 1) + " ? 1 : 0", ScalarType::Int, ReqTerm::conditional};
}

ReqTerm apply_prefix(std::string_view op, ReqTerm operand) {
  if (op == "!")
    return operand.type == ScalarType::Bool
               ? negation(operand)
               : make_binary(std::move(operand), "==", make_literal(0, ScalarType::Int), ScalarType::Bool);
  ReqTerm number = as_number(std::move(operand));
  if (op == "+") return number;
  const std::optional<double> literal =
      op == "-" && number.literal ? std::optional(-*number.literal) : std::nullopt;
  return {std::string(op) + number.as_operand(ReqTerm::primary), number.type, ReqTerm::prefix, literal,
          number.is_real_in_c};
}

ReqTerm apply_infix(std::string_view op, ReqTerm left, ReqTerm right) {
  if (op == "->") {
    const std::string premise = as_bool(std::move(left)).as_operand(ReqTerm::conditional);
    return {fmt::format("{} -> {}", premise, as_bool(std::move(right)).text), ScalarType::Bool,
            ReqTerm::implication};
  }
  if (left.type == ScalarType::Bool && right.type == ScalarType::Bool) {
    if (op == "&") op = "&&";
    if (op == "|") op = "||";
    if (op == "^") op = "!=";
  }
  if (op == "&&" || op == "||")
    return make_binary(as_bool(std::move(left)), op, as_bool(std::move(right)), ScalarType::Bool);
  if (op == "==" || op == "!=") return equality(op, std::move(left), std::move(right));
  if (precedence_of(op) == precedence_of("<"))
    return make_binary(as_number(std::move(left)), op, as_number(std::move(right)), ScalarType::Bool);
  return arithmetic(op, as_number(std::move(left)), as_number(std::move(right)));
}

ReqTerm unify(std::vector<ReqTerm>& terms) {
  if (std::ranges::all_of(terms, [](const ReqTerm& term) { return term.type == ScalarType::Bool; }))
    return {"", ScalarType::Bool};
  ReqTerm common{"", ScalarType::Int};
  for (ReqTerm& term : terms) {
    term = as_number(std::move(term));
    if (is_real(term.type)) common.type = ScalarType::Double;
    common.is_real_in_c = common.is_real_in_c || term.is_real_in_c;
  }
  return common;
}

}  // namespace assay::word
