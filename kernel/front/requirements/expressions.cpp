#include "kernel/front/requirements/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/base/spelling.h"
#include "kernel/front/requirements/decisions.h"
#include "kernel/front/requirements/functions.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/tables.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/front/settings.h"
#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;
using Kind = Expression::Kind;

// These limits apply after functions and labels have been inlined.
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;
constexpr std::size_t max_expansions = 20'000'000;
constexpr double max_elements = 100'000;

Term lower_literal(const Expression& literal, ir::ExprPool& pool) {
  const std::string_view text = literal.span.text();
  if (literal.kind == Kind::Boolean) return {bool_type, {pool.boolean(text == "true")}};
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  double value = 0;
  if (std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), value,
                      is_hex ? std::chars_format::hex : std::chars_format::general)
          .ec != std::errc())
    reject(literal.span, "this number is outside the range of a double");
  if (literal.kind == Kind::Real) return {double_type, {pool.real(value)}};
  if (is_hex && value > ir::max_int && value < 0x1p32) value -= 0x1p32;  // Two's complement.
  if (value > ir::max_int) reject(literal.span, "this int does not fit in 32 bits", "for a double, add .0");
  return {int_type, {pool.constant(ir::Type::Int, value)}};
}

void require_state(const Span& name, const Place& place) {
  if (place.recorder == nullptr)
    reject(name, fmt::format("'{}' cannot be used where a constant is needed", name.text()));
  if (!place.sees_stores)
    reject(
        name,
        fmt::format("a component cannot see '{}' of the top level, not even through a function", name.text()),
        "make it a parameter");
}

ExprId read(ir::VarId id, const Place& place) {
  const bool is_staged = place.stage != nullptr && place.stage->values.contains(id);
  return is_staged ? place.stage->values.at(id) : place.model().read(id);
}

void begin_reading(const Store& store, const Span& name, const Place& place) {
  require_state(name, place);
  store.require_declared();
  if (Survey* survey = place.workspace().survey)
    survey->note(Anatomy::Access::Kind::Read, store, name, place);
}

Term read(const Store& store, const Span& name, const Place& place) {
  begin_reading(store, name, place);
  Term term{store.type};
  for (std::uint32_t i = 0; i < store.variables.size; ++i)
    term.values.push_back(read(store.variables[i], place));
  return term;
}

Term lower_built_in(const Span& name, const Place& place) {
  ir::ExprPool& pool = place.pool();
  if (name.text() == "pi") return {double_type, {pool.real(std::numbers::pi)}};
  if (name.text() == "dt") return {double_type, {pool.real(tick_of(*place.scope, name).seconds())}};
  if (name.text() == "time") {
    if (place.recorder == nullptr) require_state(name, place);
    return {double_type, {time_at(place, name)}};
  }
  if (name.text() == "fault") {
    if (!place.is_query && !place.is_trial) reject(name, "'fault' can be used only in a property");
    return {bool_type, {place.model().read(place.model().script->fault)}};
  }
  std::vector<std::string> known{"pi", "dt", "time", "fault"};
  for (const Local* local = place.locals; local != nullptr; local = local->outer)
    known.emplace_back(local->name);
  place.scope->reject_unknown(name, known);
}

Term lower_name(const Span& name, const Place& place) {
  if (const Local* local = find_local(name.text(), place)) {
    if (local->variables) require_state(name, place);
    return local->term;
  }
  Symbol* symbol = place.scope->find(name.text());
  if (symbol == nullptr) return lower_built_in(name, place);
  return match(
      *symbol, [&](const Store& store) { return read(store, name, place); },
      [](Constant& constant) { return value_of(constant); },
      [&](const Label& label) {
        Place inside = place.forbidding_draws("in a label");
        inside.scope = label.owner;
        inside.probes = place.ahead();
        inside.locals = nullptr;
        return lower(label.syntax->body, inside);
      },
      [&](const Enumerator& value) {
        if (value.rival != nullptr) {
          reject(name, fmt::format("several enums have a value '{}'", name.text()),
                 fmt::format("write {0}.{2} or {1}.{2}", value.enumeration->name, value.rival->name,
                             name.text()));
        }
        return Term{{Type::Base::Enum, value.enumeration},
                    {place.pool().constant(ir::Type::Int, value.number)}};
      });
}

Term lower_element(const Expression& element, const Place& place) {
  const Expression& whole = element.operands.front();
  const Local* local = whole.kind == Kind::Name ? find_local(whole.span.text(), place) : nullptr;
  Symbol* symbol =
      whole.kind == Kind::Name && local == nullptr ? place.scope->find(whole.span.text()) : nullptr;
  const Store* store = std::get_if<Store>(symbol);
  if (store != nullptr) {
    begin_reading(*store, whole.span, place);
    const Slice slice = slice_of(element, store->type, store->variables, place);
    Term term{slice.type};
    const std::optional<ir::Value> offset = place.pool().constant_value(slice.offset);
    for (std::uint32_t i = 0; i < slice.type.size(); ++i)
      term.values.push_back(offset ? read(slice.array[*offset + i], place)
                                   : place.model().read(slice(place.pool(), i)));
    if (offset || place.stage == nullptr) return term;
  }
  const Term array = lower(whole, place);
  const Slice slice = slice_of(element, array.type, {}, place);
  Term term{slice.type};
  for (std::uint32_t i = 0; i < slice.type.size(); ++i)
    term.values.push_back(pick(place.pool(), array.values, slice(place.pool(), i).place));
  return term;
}

/// `a -> b -> c` is `!a || !b || c`.
Term lower_junction(const Expression& chain, Place place) {
  ir::ExprPool& pool = place.pool();
  const std::string_view op = chain.marks.front().text();
  std::vector<ExprId> conditions;
  for (const Expression& operand : chain.operands) {
    const ExprId condition = lower_condition(operand, place);
    conditions.push_back(op == "->" && &operand != &chain.operands.back() ? pool.negation(condition)
                                                                          : condition);
    place = place.only_if(op == "||" ? pool.negation(condition) : condition);
  }
  return {bool_type, {op == "&&" ? pool.all_of(conditions) : pool.any_of(conditions)}};
}

Term lower_chain(const Expression& chain, const Place& place) {
  const std::string_view op = chain.marks.front().text();
  if (op == "&&" || op == "||" || op == "->")
    return is_probed(place) ? Term{bool_type, {lower_decision(chain, DecisionKind::Value, place)}}
                            : lower_junction(chain, place);
  Term result = lower(chain.operands.front(), place);
  for (std::size_t i = 0; i < chain.marks.size(); ++i)
    result = apply_infix(place.pool(), chain.marks[i].text(), result, lower(chain.operands[i + 1], place));
  return result;
}

Term lower_conditional(const std::vector<Expression>& operands, Place place) {
  const bool only_counts =
      operands[0].kind == Kind::Name && operands[1].span.text() == "1" && operands[2].span.text() == "0";
  std::vector<std::pair<ExprId, Term>> cases;
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    const ExprId condition = only_counts ? lower_condition(operands[i], place)
                                         : lower_decision(operands[i], DecisionKind::Choice, place, true);
    cases.emplace_back(condition, lower(operands[i + 1], place.only_if(condition)));
    place = place.only_if(place.pool().negation(condition));
  }
  Term result = lower(operands.back(), place);
  for (; !cases.empty(); cases.pop_back())
    result = choose(place.pool(), cases.back().first, cases.back().second, result);
  return result;
}

Term lower_node(const Expression& expression, const Place& place) {
  switch (expression.kind) {
    case Kind::Integer:
    case Kind::Real:
    case Kind::Boolean: return lower_literal(expression, place.pool());
    case Kind::Name: return lower_name(expression.span, place);
    case Kind::Index: return lower_element(expression, place);
    case Kind::Call: return lower_call(expression, place);
    case Kind::Prefix:
      if (expression.marks.front().text() == "-" && expression.operands.front().span.text() == "2147483648")
        return {int_type, {place.pool().constant(ir::Type::Int, ir::min_int)}};
      return apply_prefix(place.pool(), expression.marks.front(), lower(expression.operands.front(), place));
    case Kind::Chain: return lower_chain(expression, place);
    case Kind::Conditional: return lower_conditional(expression.operands, place);
    case Kind::Duration: return {double_type, {place.pool().real(seconds_of(expression, place))}};
    case Kind::List: {
      std::vector<Term> elements;
      elements.reserve(expression.operands.size());
      for (const Expression& operand : expression.operands)
        elements.push_back(lower(operand, place.probing_at_most(Probing::Watching)));
      return make_array(place.pool(), elements, expression.span);
    }
    case Kind::Temporal:
      reject(expression.marks.front(), "a temporal operator cannot stand inside a value",
             "combine formulas by !, &&, || and ->");
    case Kind::Quoted:
    case Kind::Query: break;
  }
  unreachable();
}

}  // namespace

Place Place::forbidding_draws(std::string_view where) const {
  Place place = *this;
  place.draws = place.probes = nullptr;
  place.without_draws = where;
  return place;
}

Place Place::only_if(ExprId condition) const {
  Place place = *this;
  if (ahead() != nullptr)
    place.is_evaluated = is_evaluated ? pool().both(*is_evaluated, condition) : condition;
  return place;
}

Place Place::probing_at_most(Probing most) const {
  Place place = *this;
  place.probing = std::max(probing, most);
  return place;
}

const Local* find_local(std::string_view name, const Place& place) {
  const Local* local = place.locals;
  while (local != nullptr && local->name != name) local = local->outer;
  return local;
}

Term lower(const Expression& expression, const Place& place) {
  Workspace& workspace = place.workspace();
  if (workspace.depth >= syntax::max_nesting)
    reject(expression.span,
           fmt::format("this is defined in terms of itself, or nested deeper than the limit of {}",
                       syntax::max_nesting));
  const syntax::Nesting nesting(workspace.depth, expression.span);
  Term term = lower_node(expression, place);
  term.span = expression.span;
  workspace.expansions += term.values.size();
  const ir::Expr& first = place.pool()[term.id()];
  const auto limit = [&](double count, double most, std::string_view where) {
    if (count > most)
      reject(expression.span,
             fmt::format("written out, this is past the limit of {:.0f} operators {}", most, where));
  };
  limit(first.depth, max_depth, "in a row");
  limit(first.size, max_size, "in an expression; name a part of it with `let`");
  limit(static_cast<double>(workspace.expansions), max_expansions, "in a model");
  return term;
}

ExprId lower_condition(const Expression& expression, const Place& place) {
  return convert(place.pool(), lower(expression, place), bool_type).id();
}

ir::Value value_of(ExprId id, const Span& span, const ir::ExprPool& pool) try {
  if (!pool.variables_read({id}).empty()) reject(span, "this must be constant");
  const ir::Value value = ir::evaluate(pool, id, {});
  if (!std::isfinite(value)) reject(span, fmt::format("this is {}", std::isnan(value) ? "NaN" : "infinite"));
  return value;
} catch (const ir::EvaluationError& error) {
  reject(span, error.what());
}

ir::Value evaluate(const Expression& expression, const Type& type, const Place& place) {
  return value_of(convert(place.pool(), lower(expression, place.for_constants()), type).id(), expression.span,
                  place.pool());
}

Type lower_type(const ast::Type& type, Scope& scope) {
  static const std::map<std::string_view, Type::Base> bases{{"bool", Type::Base::Bool},
                                                            {"int", Type::Base::Int},
                                                            {"float", Type::Base::Float},
                                                            {"double", Type::Base::Double}};
  const std::string_view name = type.name.text();
  Type result{bases.contains(name) ? bases.at(name) : Type::Base::Enum,
              bases.contains(name) ? nullptr : scope.find_enumeration(name)};
  if (result.base == Type::Base::Enum && result.enumeration == nullptr) {
    std::vector<std::string> known = keys_of(bases);
    for (const ast::Enum& written : scope.workspace().specification.enums)
      known.emplace_back(written.name.text());
    const std::string near = did_you_mean(name, known);
    reject(type.name, fmt::format("unknown type '{}'", name),
           near.empty() ? "the types are bool, int, float, double and enums" : near);
  }
  for (const Expression& dimension : type.dimensions) {
    const double size = evaluate(dimension, int_type, {&scope});
    if (size < 1 || size * result.size() > max_elements)
      reject(dimension.span, fmt::format("an array has from 1 to {} elements", max_elements));
    result.dimensions.push_back(static_cast<std::uint32_t>(size));
  }
  return result;
}

const Term& value_of(Constant& constant) {
  if (constant.value) return *constant.value;
  const ast::Constant& written = *constant.syntax;
  Scope& owner = *constant.owner;
  ir::ExprPool& pool = owner.model().expressions;
  if (constant.is_under_way)
    reject(written.name, fmt::format("'{}' is defined in terms of itself", written.name.text()));
  const syntax::Nesting under_way(constant.is_under_way, written.name);

  const Type type = lower_type(written.type, owner);
  Term term;
  if (const auto setting = owner.workspace().settings.find(&written);
      setting != owner.workspace().settings.end()) {
    term = {
        type.is_real() ? double_type : type, {pool.constant(type.in_ir(), setting->second)}, written.name};
  } else if (constant.argument != nullptr) {
    term = lower(*constant.argument, {owner.parent()});
  } else if (written.value) {
    term = lower(*written.value, {&owner});
  } else if (owner.declaration() != nullptr) {
    reject(owner.declaration()->component,
           fmt::format("the constant '{}' of this instance has no value", written.name.text()),
           fmt::format("write {}({} = ...)", owner.syntax().name.text(), written.name.text()));
  } else {
    front::reject_unset({written.name});
  }
  term = convert(pool, term, type);
  for (ExprId& id : term.values) id = pool.constant(type.in_ir(), value_of(id, term.span, pool));
  return constant.value.emplace(std::move(term));
}

ir::Element Slice::operator()(ir::ExprPool& pool, std::uint32_t i) const {
  return {array, i == 0 ? offset : pool.binary(BinaryOp::Add, offset, pool.constant(ir::Type::Int, i))};
}

Slice slice_of(const Expression& expression, const Type& type, const ir::Array& array, const Place& place) {
  ir::ExprPool& pool = place.pool();
  Slice slice{type, array, pool.constant(ir::Type::Int, 0)};
  for (std::size_t i = 1; expression.kind == Kind::Index && i < expression.operands.size(); ++i) {
    const Expression& written = expression.operands[i];
    if (!slice.type.is_array())
      reject(written.span, fmt::format("this is one index too many for {}", type.spell()));
    const std::uint32_t count = slice.type.dimensions.front();
    slice.type.dimensions.erase(slice.type.dimensions.begin());
    const Term term = lower(written, place);
    const ExprId index = term.type.scalar() == term.type && term.type.base == Type::Base::Enum
                             ? term.id()
                             : convert(pool, term, int_type).id();
    if (const auto known = pool.constant_value(index);
        known && !place.is_expanded && (*known < 0 || *known >= count))
      reject(written.span, ir::explain_failure(BinaryOp::Index, *known, count));
    ExprId step = pool.binary(BinaryOp::Index, index, pool.constant(ir::Type::Int, count));
    if (slice.type.is_array())
      step = pool.binary(BinaryOp::Multiply, step, pool.constant(ir::Type::Int, slice.type.size()));
    slice.offset = i == 1 ? step : pool.binary(BinaryOp::Add, slice.offset, step);
  }
  return slice;
}

}  // namespace assay::requirements
