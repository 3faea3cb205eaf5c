#include "kernel/frontends/word/term_translator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "kernel/frontends/time_units.h"
#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/constant_folding.h"
#include "kernel/support/errors.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

using ExpressionKind = Expression::Kind;

std::string join_with_commas(const std::vector<ReqTerm>& terms) {
  std::string text;
  for (const ReqTerm& term : terms) text += (text.empty() ? "" : ", ") + term.text;
  return text;
}

ReqTerm make_call(std::string_view function, const std::vector<ReqTerm>& arguments, ReqTerm result) {
  result.text = fmt::format("{}({})", function, join_with_commas(arguments));
  return result;
}

ReqTerm translate_number(const Expression& literal) {
  const std::string_view text = literal.span.text();
  const std::optional<FoldedValue> value = evaluate(literal, {});
  if (!value) reject(literal.span, "this number is outside the range of a double");
  if (literal.kind == ExpressionKind::Integer && text.starts_with('0') && value->number >= 8 &&
      is_digit(text[1]))
    reject(literal.span, fmt::format("in C, {} would be octal", text), "leave out the zeros before it");
  return {std::string(text), literal.kind == ExpressionKind::Integer ? ScalarType::Int : ScalarType::Double,
          ReqTerm::primary, value->number};
}

bool is_comparison(std::string_view op) {
  return op == "<" || op == "<=" || op == ">" || op == ">=" || op == "==" || op == "!=";
}

/// Maps the name of a C function to its name in .req.
std::string req_function_name(std::string_view written) {
  static const std::map<std::string, std::string> others{
      {"power", "pow"}, {"ln", "log"}, {"fmin", "min"}, {"fmax", "max"}, {"fabs", "abs"}};
  const std::string name = lower_case(written);
  return others.contains(name) ? others.at(name) : name;
}

/// The functions with numeric arguments whose result type does not depend on those arguments.
const std::map<std::string_view, ScalarType> result_types{
    {"sqrt", ScalarType::Double},        {"exp", ScalarType::Double},      {"log", ScalarType::Double},
    {"sin", ScalarType::Double},         {"cos", ScalarType::Double},      {"tan", ScalarType::Double},
    {"atan", ScalarType::Double},        {"atan2", ScalarType::Double},    {"pow", ScalarType::Double},
    {"lookup", ScalarType::Double},      {"uniform", ScalarType::Double},  {"normal", ScalarType::Double},
    {"exponential", ScalarType::Double}, {"uniform_int", ScalarType::Int}, {"bernoulli", ScalarType::Bool},
    {"after", ScalarType::Bool},         {"first", ScalarType::Bool}};

struct HelperFunction {
  ScalarType result;
  std::string_view body;  ///< An expression in the double parameter x.
};

/// The C functions that .req lacks. No body has a condition, since test generation would then have to cover
/// it.
const std::map<std::string_view, HelperFunction> helpers{
    {"trunc", {ScalarType::Int, "floor(max(x, 0)) + ceil(min(x, 0))"}},
    {"single", {ScalarType::Float, "x"}},
    {"log10", {ScalarType::Double, "log(x) / log(10)"}},
    {"asin", {ScalarType::Double, "atan2(x, sqrt(1 - x * x))"}},
    {"acos", {ScalarType::Double, "atan2(sqrt(1 - x * x), x)"}}};

}  // namespace

TermTranslator::TermTranslator(const WordSpecification& specification)
    : modes_(specification.modes),
      mode_index_(specification.modes),
      types_{{"pi", ScalarType::Double}, {"dt", ScalarType::Double}, {"time", ScalarType::Double}} {
  for (const DictionaryEntry& entry : specification.dictionary.entries)
    types_[entry.name.text()] = entry.type.base;
}

ScalarType TermTranslator::type_of(const Span& name) {
  if (const auto found = types_.find(name.text()); found != types_.end()) return found->second;
  if (!allows_undeclared_) {
    if (name.text() == "fault") return ScalarType::Bool;
    reject(name, fmt::format("unknown name '{}'", name.text()), did_you_mean(name.text(), keys_of(types_)));
  }
  undeclared_.push_back(name);
  return types_[name.text()] = ScalarType::Double;
}

TermTranslator::Caveats TermTranslator::take_caveats() { return std::exchange(caveats_, {}); }

std::vector<ReviewMark> TermTranslator::take_guesses() {
  Caveats caveats = take_caveats();
  if (caveats.unknown_functions.empty()) return std::move(caveats.guesses);
  const Span& name = caveats.unknown_functions.front();
  reject(name, fmt::format("unknown function '{}'", name.text()));
}

ReqTerm TermTranslator::translate(const Expression& expression) {
  current_span_ = expression.span;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case ExpressionKind::Integer:
    case ExpressionKind::Real: return translate_number(expression);
    case ExpressionKind::Boolean:
      return make_literal(expression.span.text() == "true" ? 1 : 0, ScalarType::Bool);
    case ExpressionKind::Name: return {std::string(expression.span.text()), type_of(expression.span)};
    case ExpressionKind::Prefix:
      return apply_prefix(expression.tokens.front().text(), translate(operands.front()));
    case ExpressionKind::Chain: return chain(expression);
    case ExpressionKind::Conditional: return conditional(operands);
    case ExpressionKind::Call: return call(expression);
    case ExpressionKind::Duration:
      return {duration(operands.front(), expression.tokens.front().text()), ScalarType::Double};
    case ExpressionKind::Index: {
      ReqTerm element = translate(operands.front());
      element = {element.as_operand(ReqTerm::primary), element.type};
      for (ReqTerm& index : translate_all(std::span(operands).subspan(1)))
        element.text += '[' + convert(std::move(index), ScalarType::Int).text + ']';
      return element;
    }
    case ExpressionKind::List: {
      std::vector<ReqTerm> elements = translate_all(operands);
      const ScalarType type = unify(elements).type;
      return {'[' + join_with_commas(elements) + ']', type};
    }
    case ExpressionKind::Temporal:
      reject(expression.tokens.front(), "a temporal operator cannot stand inside a value");
    case ExpressionKind::Quoted:
    case ExpressionKind::Query: break;
  }
  unreachable();
}

std::vector<ReqTerm> TermTranslator::translate_all(std::span<const Expression> expressions) {
  std::vector<ReqTerm> terms;
  terms.reserve(expressions.size());
  for (const Expression& expression : expressions) terms.push_back(translate(expression));
  return terms;
}

ReqTerm TermTranslator::convert(ReqTerm term, ScalarType wanted) {
  if (wanted == ScalarType::Bool) return as_bool(std::move(term));
  term = as_number(std::move(term));
  if (wanted != ScalarType::Int || !is_real(term.type)) return term;
  if (term.literal && std::abs(*term.literal) <= INT32_MAX)
    return make_literal(std::trunc(*term.literal), ScalarType::Int);
  return call_helper("trunc", term);
}

std::string TermTranslator::duration(const Expression& amount, std::string_view unit) {
  const ReqTerm count = as_number(translate(amount));
  return fmt::format(
      "{} {}",
      count.as_operand(amount.kind == ExpressionKind::Call || amount.kind == ExpressionKind::Index
                           ? ReqTerm::primary + 1
                           : ReqTerm::primary),
      unit);
}

ReqTerm TermTranslator::chain(const Expression& chain) {
  const std::string_view first = chain.tokens.front().text();
  if (is_comparison(first) && chain.tokens.size() > 1)
    reject(chain.tokens[1], "in C, this compares the outcome of a comparison", "write a < b && b < c");
  std::vector<ReqTerm> terms = translate_all(chain.operands);
  if (first == "->") {  // Implication is right-associative.
    for (; terms.size() > 1; terms.pop_back())
      terms.end()[-2] = apply_infix(first, terms.end()[-2], terms.back());
    return terms.front();
  }
  ReqTerm result = std::move(terms.front());
  for (std::size_t i = 1; i < terms.size(); ++i)
    result = apply_infix(chain.tokens[i - 1].text(), std::move(result), std::move(terms[i]));
  return result;
}

ReqTerm TermTranslator::conditional(const std::vector<Expression>& operands) {
  std::vector<ReqTerm> conditions;
  std::vector<ReqTerm> values;
  for (std::size_t i = 0; i < operands.size(); ++i)
    (i % 2 == 0 && i + 1 < operands.size() ? conditions : values).push_back(translate(operands[i]));
  ReqTerm result = unify(values);
  result.precedence = ReqTerm::conditional;
  for (std::size_t i = 0; i < conditions.size(); ++i)
    result.text += fmt::format("{} ? {} : ", as_bool(conditions[i]).as_operand(1), values[i].as_operand(1));
  result.text += values.back().as_operand(1);
  return result;
}

ReqTerm TermTranslator::call(const Expression& call) {
  const std::string name = req_function_name(call.tokens.front().text());
  const std::size_t count = call.operands.size();
  if (name == "duration") return duration_call(call);
  if (name == "active" && count == 1)
    return {fmt::format("active({})", modes_[mode_index_.require(call.operands.front().span)].name),
            ScalarType::Bool};

  std::vector<ReqTerm> arguments = translate_all(call.operands);
  if (name == "last" && count > 0) {
    if (count > 1) arguments[1] = convert(arguments[1], ScalarType::Int);
    return make_call(name, arguments, {.type = arguments[0].type, .is_real_in_c = arguments[0].is_real_in_c});
  }
  for (const ScalarType type : {ScalarType::Bool, ScalarType::Int, ScalarType::Float, ScalarType::Double}) {
    if (name == name_of(type) && count == 1) return cast(type, arguments.front());
  }

  for (ReqTerm& argument : arguments) argument = as_number(std::move(argument));
  if (result_types.contains(name)) return make_call(name, arguments, {.type = result_types.at(name)});
  if (name == "floor" || name == "ceil" || name == "round")
    return make_call(name, arguments, {.type = ScalarType::Int, .is_real_in_c = true});
  if (helpers.contains(name) && count == 1) {
    ReqTerm result = call_helper(name, arguments.front());
    result.is_real_in_c = true;
    return result;
  }
  if (name == "sat" && count == 1) {
    caveats_.guesses.push_back({ReviewMark::translation, enclosing_section_name(call.span),
                                "'sat' with one argument is taken to cut it to [-1, 1]", call.span});
    arguments.insert(arguments.end(), {make_literal(-1, ScalarType::Int), make_literal(1, ScalarType::Int)});
  }
  if (name != "abs" && name != "min" && name != "max" && name != "sat") return call_stub(call, arguments);
  ReqTerm result = unify(arguments);
  // C's fabs, fmin and fmax return a real even for ints.
  result.is_real_in_c = result.is_real_in_c || lower_case(call.tokens.front().text()).starts_with('f');
  return make_call(name, arguments, result);
}

ReqTerm TermTranslator::cast(ScalarType type, ReqTerm term) {
  term = convert(std::move(term), type);
  if (type == ScalarType::Float)
    return term.literal && static_cast<float>(*term.literal) == *term.literal
               ? make_literal(*term.literal, type)
               : call_helper("single", term);
  term.is_real_in_c = false;
  return type == ScalarType::Double && !is_real(term.type) ? apply_infix("*", make_literal(1, type), term)
                                                           : term;
}

/// Translates "the condition c has held for some time". A document may write `duration(1.2, s, c)`, which
/// becomes `duration(c, 1.2 s)`.
ReqTerm TermTranslator::duration_call(const Expression& call) {
  const std::vector<Expression>& operands = call.operands;
  const auto make_duration = [&](const Expression& condition, const std::string& time) {
    return ReqTerm{fmt::format("duration({}, {})", as_bool(translate(condition)).text, time),
                   ScalarType::Bool};
  };
  if (operands.size() == 2 && operands[1].kind == ExpressionKind::Duration)
    return make_duration(operands[0], translate(operands[1]).text);
  if (operands.size() == 2 && operands[0].kind == ExpressionKind::Duration)
    return make_duration(operands[1], translate(operands[0]).text);
  const std::string_view unit = operands.size() == 3 ? operands[1].span.text() : "";
  if (unit != "ticks" && !frontends::seconds_per_unit(unit))
    reject(call.span, "'duration' takes a time, its unit and a condition",
           "write it as in duration(1.2, s, x > 0); the units are us, ms, s, min, h and ticks");
  return make_duration(operands[2], duration(operands[0], unit));
}

ReqTerm TermTranslator::call_helper(const std::string& name, const ReqTerm& argument) {
  const auto& [result, body] = helpers.at(name);
  functions_.try_emplace(name, FunctionDeclaration{fmt::format("function {}(x : double) : {} = {};", name,
                                                               name_of(result), body),
                                                   current_span_});
  return make_call(name, {argument}, {.type = result});
}

/// Declares a stub for an unknown function, and calls it. The stub reads all of its arguments, so that lint
/// still sees the data flow.
ReqTerm TermTranslator::call_stub(const Expression& call, const std::vector<ReqTerm>& arguments) {
  const std::string name(call.tokens.front().text());
  std::vector<std::string> parameters;
  for (std::size_t i = 1; i <= arguments.size(); ++i) parameters.push_back(fmt::format("x{}", i));
  const std::string declaration =
      parameters.empty() ? fmt::format("function {}() : double = 0;", name)
                         : fmt::format("function {}({} : double) : double = {};", name,
                                       fmt::join(parameters, " : double, "), fmt::join(parameters, " + "));
  functions_.try_emplace(
      name,
      FunctionDeclaration{declaration + "  // A stand-in: a run faults before it gets here.", call.span});
  caveats_.unknown_functions.push_back(call.tokens.front());
  return make_call(name, arguments, {.type = ScalarType::Double});
}

}  // namespace assay::word
