#include "kernel/front/word/term.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/grammar.h"

namespace assay::word {
namespace {

int power_of(std::string_view op) {
  return std::ranges::find(requirements::grammar().infix, op, &syntax::Operator::symbol)->power;
}

/// Also adds parentheses where few readers know C's precedence, as in `a || (b && c)` or `(a << 1) | b`.
Term joined(Term left, std::string_view op, const Term& right, Type type) {
  const int power = power_of(op);
  const bool is_bitwise = op == "&" || op == "|" || op == "^" || op == "<<" || op == ">>";
  const bool is_comparison = type == Type::Bool && power > power_of("&&");
  int least = power + 1;
  if (op == "||") least = power_of("&&") + 1;
  if (is_comparison) least = power_of("<") + 1;
  if (is_bitwise) least = Term::prefix;
  std::string text = left.power == power && !is_comparison ? std::move(left.text) : left.at(least);
  text += fmt::format(" {} {}", op, right.at(least));
  return {std::move(text), type, power};
}

Term negation(const Term& condition) { return {'!' + condition.at(Term::prefix), Type::Bool, Term::prefix}; }

bool is_truth_value(const Term& term) { return term.literal == 0 || term.literal == 1; }

Term equality(std::string_view op, Term left, Term right) {
  if (right.type == Type::Bool && is_truth_value(left)) std::swap(left, right);
  if (left.type == Type::Bool && is_truth_value(right))
    return (right.literal == 1) == (op == "==") ? left : negation(left);
  if (left.type == Type::Bool && right.type == Type::Bool)
    return joined(std::move(left), op, right, Type::Bool);
  return joined(as_number(std::move(left)), op, as_number(std::move(right)), Type::Bool);
}

Term arithmetic(std::string_view op, Term left, const Term& right) {
  const bool is_real_in_c = left.is_real_in_c || right.is_real_in_c;
  bool has_real = is_real(left.type) || is_real(right.type);
  if (op == "/" && is_real_in_c && !has_real) {
    left = joined(literal_of(1, Type::Double), "*", left, Type::Double);
    has_real = true;
  }
  Term result = joined(std::move(left), op, right, has_real ? Type::Double : Type::Int);
  result.is_real_in_c = is_real_in_c;
  return result;
}

}  // namespace

Term literal_of(double value, Type type) {
  return {spell(value, type), type, value < 0 ? Term::prefix : Term::primary, value};
}

Term as_bool(Term term) {
  if (term.type == Type::Bool) return term;
  if (term.literal) return literal_of(term.literal != 0 ? 1 : 0, Type::Bool);
  return joined(std::move(term), "!=", literal_of(0, Type::Int), Type::Bool);
}

Term as_number(Term term) {
  if (term.type != Type::Bool) return term;
  if (term.literal) return literal_of(*term.literal, Type::Int);
  return {term.at(Term::conditional + 1) + " ? 1 : 0", Type::Int, Term::conditional};
}

Term apply_prefix(std::string_view op, Term operand) {
  if (op == "!")
    return operand.type == Type::Bool
               ? negation(operand)
               : joined(std::move(operand), "==", literal_of(0, Type::Int), Type::Bool);
  Term number = as_number(std::move(operand));
  if (op == "+") return number;
  const std::optional<double> literal =
      op == "-" && number.literal ? std::optional(-*number.literal) : std::nullopt;
  return {std::string(op) + number.at(Term::primary), number.type, Term::prefix, literal,
          number.is_real_in_c};
}

Term apply_infix(std::string_view op, Term left, Term right) {
  if (op == "->") {
    const std::string premise = as_bool(std::move(left)).at(Term::conditional);
    return {fmt::format("{} -> {}", premise, as_bool(std::move(right)).text), Type::Bool, Term::implication};
  }
  if (left.type == Type::Bool && right.type == Type::Bool) {
    if (op == "&") op = "&&";
    if (op == "|") op = "||";
    if (op == "^") op = "!=";
  }
  if (op == "&&" || op == "||")
    return joined(as_bool(std::move(left)), op, as_bool(std::move(right)), Type::Bool);
  if (op == "==" || op == "!=") return equality(op, std::move(left), std::move(right));
  if (power_of(op) == power_of("<"))
    return joined(as_number(std::move(left)), op, as_number(std::move(right)), Type::Bool);
  return arithmetic(op, as_number(std::move(left)), as_number(std::move(right)));
}

Term unify(std::vector<Term>& terms) {
  if (std::ranges::all_of(terms, [](const Term& term) { return term.type == Type::Bool; }))
    return {"", Type::Bool};
  Term common{"", Type::Int};
  for (Term& term : terms) {
    term = as_number(std::move(term));
    if (is_real(term.type)) common.type = Type::Double;
    common.is_real_in_c = common.is_real_in_c || term.is_real_in_c;
  }
  return common;
}

}  // namespace assay::word
