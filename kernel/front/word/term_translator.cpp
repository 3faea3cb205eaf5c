#include "kernel/front/word/term_translator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "kernel/base/errors.h"
#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/front/units.h"
#include "kernel/front/word/characters.h"
#include "kernel/front/word/evaluation.h"

namespace assay::word {
namespace {

using Kind = Expression::Kind;

std::string listed(const std::vector<Term>& terms) {
  std::string text;
  for (const Term& term : terms) text += (text.empty() ? "" : ", ") + term.text;
  return text;
}

Term call_of(std::string_view function, const std::vector<Term>& arguments, Term result) {
  result.text = fmt::format("{}({})", function, listed(arguments));
  return result;
}

Term number(const Expression& literal) {
  const std::string_view text = literal.span.text();
  const std::optional<Value> value = evaluate(literal, {});
  if (!value) reject(literal.span, "this number is outside the range of a double");
  if (literal.kind == Kind::Integer && text.starts_with('0') && value->number >= 8 && is_digit(text[1]))
    reject(literal.span, fmt::format("in C, {} would be octal", text), "leave out the zeros before it");
  return {std::string(text), literal.kind == Kind::Integer ? Type::Int : Type::Double, Term::primary,
          value->number};
}

bool is_comparison(std::string_view op) {
  return op == "<" || op == "<=" || op == ">" || op == ">=" || op == "==" || op == "!=";
}

/// Maps the name of a C function to its name in .req.
std::string function_named(std::string_view written) {
  static const std::map<std::string, std::string> others{
      {"power", "pow"}, {"ln", "log"}, {"fmin", "min"}, {"fmax", "max"}, {"fabs", "abs"}};
  const std::string name = lower_case(written);
  return others.contains(name) ? others.at(name) : name;
}

/// The functions with numeric arguments whose result type does not depend on those arguments.
const std::map<std::string_view, Type> result_types{
    {"sqrt", Type::Double},        {"exp", Type::Double},      {"log", Type::Double},
    {"sin", Type::Double},         {"cos", Type::Double},      {"tan", Type::Double},
    {"atan", Type::Double},        {"atan2", Type::Double},    {"pow", Type::Double},
    {"lookup", Type::Double},      {"uniform", Type::Double},  {"normal", Type::Double},
    {"exponential", Type::Double}, {"uniform_int", Type::Int}, {"bernoulli", Type::Bool},
    {"after", Type::Bool},         {"first", Type::Bool}};

struct Helper {
  Type result;
  std::string_view body;  ///< An expression in the double parameter x.
};

/// The C functions that .req lacks. No body has a condition, since test generation would then have to cover
/// it.
const std::map<std::string_view, Helper> helpers{{"trunc", {Type::Int, "floor(max(x, 0)) + ceil(min(x, 0))"}},
                                                 {"single", {Type::Float, "x"}},
                                                 {"log10", {Type::Double, "log(x) / log(10)"}},
                                                 {"asin", {Type::Double, "atan2(x, sqrt(1 - x * x))"}},
                                                 {"acos", {Type::Double, "atan2(sqrt(1 - x * x), x)"}}};

}  // namespace

TermTranslator::TermTranslator(const Specification& specification)
    : modes_(specification.modes),
      mode_directory_(specification.modes),
      types_{{"pi", Type::Double}, {"dt", Type::Double}, {"time", Type::Double}} {
  for (const Entry& entry : specification.dictionary.entries) types_[entry.name.text()] = entry.type.base;
}

Type TermTranslator::type_of(const Span& name) {
  if (const auto found = types_.find(name.text()); found != types_.end()) return found->second;
  if (!tolerates_) {
    if (name.text() == "fault") return Type::Bool;
    reject(name, fmt::format("unknown name '{}'", name.text()), did_you_mean(name.text(), keys_of(types_)));
  }
  undeclared_.push_back(name);
  return types_[name.text()] = Type::Double;
}

TermTranslator::Doubts TermTranslator::take_doubts() { return std::exchange(doubts_, {}); }

std::vector<Mark> TermTranslator::take_guesses() {
  Doubts doubts = take_doubts();
  if (doubts.unknown_functions.empty()) return std::move(doubts.guesses);
  const Span& name = doubts.unknown_functions.front();
  reject(name, fmt::format("unknown function '{}'", name.text()));
}

Term TermTranslator::translate(const Expression& expression) {
  latest_ = expression.span;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Kind::Integer:
    case Kind::Real: return number(expression);
    case Kind::Boolean: return literal_of(expression.span.text() == "true" ? 1 : 0, Type::Bool);
    case Kind::Name: return {std::string(expression.span.text()), type_of(expression.span)};
    case Kind::Prefix: return apply_prefix(expression.marks.front().text(), translate(operands.front()));
    case Kind::Chain: return chain(expression);
    case Kind::Conditional: return conditional(operands);
    case Kind::Call: return call(expression);
    case Kind::Duration: return {duration(operands.front(), expression.marks.front().text()), Type::Double};
    case Kind::Index: {
      Term element = translate(operands.front());
      element = {element.at(Term::primary), element.type};
      for (Term& index : translate_all(std::span(operands).subspan(1)))
        element.text += '[' + convert(std::move(index), Type::Int).text + ']';
      return element;
    }
    case Kind::List: {
      std::vector<Term> elements = translate_all(operands);
      const Type type = unify(elements).type;
      return {'[' + listed(elements) + ']', type};
    }
    case Kind::Temporal: reject(expression.marks.front(), "a temporal operator cannot stand inside a value");
    case Kind::Quoted:
    case Kind::Query: break;
  }
  unreachable();
}

std::vector<Term> TermTranslator::translate_all(std::span<const Expression> expressions) {
  std::vector<Term> terms;
  terms.reserve(expressions.size());
  for (const Expression& expression : expressions) terms.push_back(translate(expression));
  return terms;
}

Term TermTranslator::convert(Term term, Type wanted) {
  if (wanted == Type::Bool) return as_bool(std::move(term));
  term = as_number(std::move(term));
  if (wanted != Type::Int || !is_real(term.type)) return term;
  if (term.literal && std::abs(*term.literal) <= INT32_MAX)
    return literal_of(std::trunc(*term.literal), Type::Int);
  return helper("trunc", term);
}

std::string TermTranslator::duration(const Expression& amount, std::string_view unit) {
  const Term count = as_number(translate(amount));
  return fmt::format(
      "{} {}",
      count.at(amount.kind == Kind::Call || amount.kind == Kind::Index ? Term::primary + 1 : Term::primary),
      unit);
}

Term TermTranslator::chain(const Expression& chain) {
  const std::string_view first = chain.marks.front().text();
  if (is_comparison(first) && chain.marks.size() > 1)
    reject(chain.marks[1], "in C, this compares the outcome of a comparison", "write a < b && b < c");
  std::vector<Term> terms = translate_all(chain.operands);
  if (first == "->") {  // Implication is right-associative.
    for (; terms.size() > 1; terms.pop_back())
      terms.end()[-2] = apply_infix(first, terms.end()[-2], terms.back());
    return terms.front();
  }
  Term result = std::move(terms.front());
  for (std::size_t i = 1; i < terms.size(); ++i)
    result = apply_infix(chain.marks[i - 1].text(), std::move(result), std::move(terms[i]));
  return result;
}

Term TermTranslator::conditional(const std::vector<Expression>& operands) {
  std::vector<Term> conditions;
  std::vector<Term> values;
  for (std::size_t i = 0; i < operands.size(); ++i)
    (i % 2 == 0 && i + 1 < operands.size() ? conditions : values).push_back(translate(operands[i]));
  Term result = unify(values);
  result.power = Term::conditional;
  for (std::size_t i = 0; i < conditions.size(); ++i)
    result.text += fmt::format("{} ? {} : ", as_bool(conditions[i]).at(1), values[i].at(1));
  result.text += values.back().at(1);
  return result;
}

Term TermTranslator::call(const Expression& call) {
  const std::string name = function_named(call.marks.front().text());
  const std::size_t count = call.operands.size();
  if (name == "duration") return held_for(call);
  if (name == "active" && count == 1)
    return {fmt::format("active({})", modes_[mode_directory_.require(call.operands.front().span)].name),
            Type::Bool};

  std::vector<Term> arguments = translate_all(call.operands);
  if (name == "last" && count > 0) {
    if (count > 1) arguments[1] = convert(arguments[1], Type::Int);
    return call_of(name, arguments, {.type = arguments[0].type, .is_real_in_c = arguments[0].is_real_in_c});
  }
  for (const Type type : {Type::Bool, Type::Int, Type::Float, Type::Double}) {
    if (name == name_of(type) && count == 1) return cast(type, arguments.front());
  }

  for (Term& argument : arguments) argument = as_number(std::move(argument));
  if (result_types.contains(name)) return call_of(name, arguments, {.type = result_types.at(name)});
  if (name == "floor" || name == "ceil" || name == "round")
    return call_of(name, arguments, {.type = Type::Int, .is_real_in_c = true});
  if (helpers.contains(name) && count == 1) {
    Term result = helper(name, arguments.front());
    result.is_real_in_c = true;
    return result;
  }
  if (name == "sat" && count == 1) {
    doubts_.guesses.push_back({Mark::translation, subject_at(call.span),
                               "'sat' with one argument is taken to cut it to [-1, 1]", call.span});
    arguments.insert(arguments.end(), {literal_of(-1, Type::Int), literal_of(1, Type::Int)});
  }
  if (name != "abs" && name != "min" && name != "max" && name != "sat") return stand_in(call, arguments);
  Term result = unify(arguments);
  result.is_real_in_c = result.is_real_in_c || lower_case(call.marks.front().text()).starts_with('f');
  return call_of(name, arguments, result);
}

Term TermTranslator::cast(Type type, Term term) {
  term = convert(std::move(term), type);
  if (type == Type::Float)
    return term.literal && static_cast<float>(*term.literal) == *term.literal
               ? literal_of(*term.literal, type)
               : helper("single", term);
  term.is_real_in_c = false;
  return type == Type::Double && !is_real(term.type) ? apply_infix("*", literal_of(1, type), term) : term;
}

/// AeroReq's `duration(1.2, s, c)` becomes `duration(c, 1.2 s)`.
Term TermTranslator::held_for(const Expression& call) {
  const std::vector<Expression>& operands = call.operands;
  const auto held = [&](const Expression& condition, const std::string& time) {
    return Term{fmt::format("duration({}, {})", as_bool(translate(condition)).text, time), Type::Bool};
  };
  if (operands.size() == 2 && operands[1].kind == Kind::Duration)
    return held(operands[0], translate(operands[1]).text);
  if (operands.size() == 2 && operands[0].kind == Kind::Duration)
    return held(operands[1], translate(operands[0]).text);
  const std::string_view unit = operands.size() == 3 ? operands[1].span.text() : "";
  if (unit != "ticks" && !front::seconds_in(unit))
    reject(call.span, "'duration' takes a time, its unit and a condition",
           "write it as in duration(1.2, s, x > 0); the units are us, ms, s, min, h and ticks");
  return held(operands[2], duration(operands[0], unit));
}

Term TermTranslator::helper(const std::string& name, const Term& argument) {
  const auto& [result, body] = helpers.at(name);
  functions_.try_emplace(
      name,
      Function{fmt::format("function {}(x : double) : {} = {};", name, name_of(result), body), latest_});
  return call_of(name, {argument}, {.type = result});
}

/// Declares a stub for an unknown function, and calls it. The stub reads all of its arguments, so that lint
/// still sees the data flow.
Term TermTranslator::stand_in(const Expression& call, const std::vector<Term>& arguments) {
  const std::string name(call.marks.front().text());
  std::vector<std::string> parameters;
  for (std::size_t i = 1; i <= arguments.size(); ++i) parameters.push_back(fmt::format("x{}", i));
  const std::string declaration =
      parameters.empty() ? fmt::format("function {}() : double = 0;", name)
                         : fmt::format("function {}({} : double) : double = {};", name,
                                       fmt::join(parameters, " : double, "), fmt::join(parameters, " + "));
  functions_.try_emplace(
      name, Function{declaration + "  // A stand-in: a run faults before it gets here.", call.span});
  doubts_.unknown_functions.push_back(call.marks.front());
  return call_of(name, arguments, {.type = Type::Double});
}

}  // namespace assay::word
