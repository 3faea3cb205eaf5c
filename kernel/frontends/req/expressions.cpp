#include "kernel/frontends/req/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numbers>

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/req/decisions.h"
#include "kernel/frontends/req/functions.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/lookup_tables.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;
using ExpressionKind = Expression::Kind;

// These limits apply after functions and labels have been inlined.
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;
constexpr std::size_t max_expansions = 20'000'000;
constexpr double max_elements = 100'000;

TypedTerm lower_literal(const Expression& literal, ir::ExprPool& pool) {
  const std::string_view text = literal.span.text();
  if (literal.kind == ExpressionKind::Boolean) return {bool_type, {pool.boolean(text == "true")}};
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  double value = 0;
  if (std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), value,
                      is_hex ? std::chars_format::hex : std::chars_format::general)
          .ec != std::errc())
    reject(literal.span, "this number is outside the range of a double");
  if (literal.kind == ExpressionKind::Real) return {double_type, {pool.real(value)}};
  if (is_hex && value > ir::max_int && value < 0x1p32)
    return {int_type, {pool.integer(value - 0x1p32)}, literal.span, true};
  if (value > ir::max_int) reject(literal.span, "this int does not fit in 32 bits", "for a double, add .0");
  return {int_type, {pool.constant(ir::Type::Int, value)}};
}

/// Rejects a name that reads the model's state, if the context allows only constants or hides that state.
void require_state(const Span& name, const LoweringContext& context) {
  if (context.recorder == nullptr)
    reject(name, fmt::format("'{}' cannot be used where a constant is needed", name.text()));
  if (!context.allows_variables)
    reject(
        name,
        fmt::format("a component cannot see '{}' of the top level, not even through a function", name.text()),
        "make it a parameter");
}

/// In a differential equation, a variable that is being integrated has the value of the integrator's stage.
ExprId read(ir::VarId id, const LoweringContext& context) {
  const bool has_stage_value = context.stage != nullptr && context.stage->values.contains(id);
  return has_stage_value ? context.stage->values.at(id) : context.model().read(id);
}

void prepare_read(const VariableSymbol& var, const Span& name, const LoweringContext& context) {
  require_state(name, context);
  var.require_declared();
  if (Instrumentation* instrumentation = context.workspace().instrumentation)
    instrumentation->record_access(InstrumentedModel::Access::Kind::Read, var, name, context);
}

TypedTerm read(const VariableSymbol& var, const Span& name, const LoweringContext& context) {
  prepare_read(var, name, context);
  TypedTerm term{var.type};
  for (std::uint32_t i = 0; i < var.variables.size; ++i)
    term.values.push_back(read(var.variables[i], context));
  return term;
}

TypedTerm lower_built_in(const Span& name, const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  if (name.text() == "pi") return {double_type, {pool.real(std::numbers::pi)}};
  if (name.text() == "dt") return {double_type, {pool.real(tick_period(*context.scope, name).seconds())}};
  if (name.text() == "time") {
    if (context.recorder == nullptr) require_state(name, context);
    return {double_type, {current_time(context, name)}};
  }
  if (name.text() == "fault") {
    const std::optional<ir::VarId> fault = context.model().fault();
    if (!fault || (!context.is_query && !context.is_check_only))
      reject(name, "'fault' can be used only in a property");
    return {bool_type, {context.model().read(*fault)}};
  }
  std::vector<std::string> known{"pi", "dt", "time", "fault"};
  for (const LocalBinding* local = context.locals; local != nullptr; local = local->outer)
    known.emplace_back(local->name);
  context.scope->reject_unknown(name, known);
}

TypedTerm lower_name(const Span& name, const LoweringContext& context) {
  if (const LocalBinding* local = find_local(name.text(), context)) {
    if (local->variables) require_state(name, context);
    return local->term;
  }
  ReqSymbol* symbol = context.scope->find(name.text());
  if (symbol == nullptr) return lower_built_in(name, context);
  return match(
      *symbol, [&](const VariableSymbol& var) { return read(var, name, context); },
      [](ConstantSymbol& constant) { return value_of(constant); },
      [&](const LabelSymbol& label) {
        LoweringContext inside = context.forbidding_draws("in a label");
        inside.scope = label.owner;
        inside.probes = context.prelude();
        inside.locals = nullptr;
        return lower(label.syntax->body, inside);
      },
      [&](const EnumeratorSymbol& value) {
        if (value.conflicting_enum != nullptr) {
          reject(name, fmt::format("several enums have a value '{}'", name.text()),
                 fmt::format("write {0}.{2} or {1}.{2}", value.enumeration->name,
                             value.conflicting_enum->name, name.text()));
        }
        return TypedTerm{{ReqType::Base::Enum, value.enumeration},
                         {context.pool().constant(ir::Type::Int, value.number)}};
      });
}

TypedTerm lower_element(const Expression& element, const LoweringContext& context) {
  const Expression& array_expression = element.operands.front();
  const LocalBinding* local = array_expression.kind == ExpressionKind::Name
                                  ? find_local(array_expression.span.text(), context)
                                  : nullptr;
  ReqSymbol* symbol = array_expression.kind == ExpressionKind::Name && local == nullptr
                          ? context.scope->find(array_expression.span.text())
                          : nullptr;
  const VariableSymbol* var = std::get_if<VariableSymbol>(symbol);
  if (var != nullptr) {
    prepare_read(*var, array_expression.span, context);
    const ArraySlice slice = slice_of(element, var->type, var->variables, context);
    TypedTerm term{slice.type};
    const std::optional<ir::Value> offset = context.pool().constant_value(slice.offset);
    for (std::uint32_t i = 0; i < slice.type.size(); ++i)
      term.values.push_back(offset ? read(slice.array[*offset + i], context)
                                   : context.model().read(slice(context.pool(), i)));
    if (offset || context.stage == nullptr) return term;
  }
  const TypedTerm array = lower(array_expression, context);
  const ArraySlice slice = slice_of(element, array.type, {}, context);
  TypedTerm term{slice.type};
  for (std::uint32_t i = 0; i < slice.type.size(); ++i)
    term.values.push_back(select_element(context.pool(), array.values, slice(context.pool(), i).subscript));
  return term;
}

/// `a -> b -> c` is `!a || !b || c`.
TypedTerm lower_logical_chain(const Expression& chain, LoweringContext context) {
  ir::ExprPool& pool = context.pool();
  const std::string_view op = chain.tokens.front().text();
  std::vector<ExprId> conditions;
  for (const Expression& operand : chain.operands) {
    const ExprId condition = lower_condition(operand, context);
    conditions.push_back(op == "->" && &operand != &chain.operands.back() ? pool.negation(condition)
                                                                          : condition);
    context = context.only_if(op == "||" ? pool.negation(condition) : condition);
  }
  return {bool_type, {op == "&&" ? pool.all_of(conditions) : pool.any_of(conditions)}};
}

TypedTerm lower_chain(const Expression& chain, const LoweringContext& context) {
  const std::string_view op = chain.tokens.front().text();
  if (op == "&&" || op == "||" || op == "->")
    return is_instrumented(context)
               ? TypedTerm{bool_type, {lower_decision(chain, DecisionKind::Value, context)}}
               : lower_logical_chain(chain, context);
  TypedTerm result = lower(chain.operands.front(), context);
  for (std::size_t i = 0; i < chain.tokens.size(); ++i)
    result =
        apply_infix(context.pool(), chain.tokens[i].text(), result, lower(chain.operands[i + 1], context));
  return result;
}

TypedTerm lower_conditional(const std::vector<Expression>& operands, LoweringContext context) {
  // `flag ? 1 : 0` is only a conversion, so it does not count as a decision for test coverage.
  const bool is_bool_to_int = operands[0].kind == ExpressionKind::Name && operands[1].span.text() == "1" &&
                              operands[2].span.text() == "0";
  std::vector<std::pair<ExprId, TypedTerm>> cases;
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    const ExprId condition = is_bool_to_int
                                 ? lower_condition(operands[i], context)
                                 : lower_decision(operands[i], DecisionKind::Choice, context, true);
    cases.emplace_back(condition, lower(operands[i + 1], context.only_if(condition)));
    context = context.only_if(context.pool().negation(condition));
  }
  TypedTerm result = lower(operands.back(), context);
  for (; !cases.empty(); cases.pop_back())
    result = select_term(context.pool(), cases.back().first, cases.back().second, result);
  return result;
}

TypedTerm lower_node(const Expression& expression, const LoweringContext& context) {
  switch (expression.kind) {
    case ExpressionKind::Integer:
    case ExpressionKind::Real:
    case ExpressionKind::Boolean: return lower_literal(expression, context.pool());
    case ExpressionKind::Name: return lower_name(expression.span, context);
    case ExpressionKind::Index: return lower_element(expression, context);
    case ExpressionKind::Call: return lower_call(expression, context);
    case ExpressionKind::Prefix:
      // The smallest int has no positive counterpart, so it cannot be lowered as the negation of a literal.
      if (expression.tokens.front().text() == "-" && expression.operands.front().span.text() == "2147483648")
        return {int_type, {context.pool().constant(ir::Type::Int, ir::min_int)}};
      return apply_prefix(context.pool(), expression.tokens.front(),
                          lower(expression.operands.front(), context));
    case ExpressionKind::Chain: return lower_chain(expression, context);
    case ExpressionKind::Conditional: return lower_conditional(expression.operands, context);
    case ExpressionKind::Duration:
      return {double_type, {context.pool().real(seconds_of(expression, context))}};
    case ExpressionKind::List: {
      std::vector<TypedTerm> elements;
      elements.reserve(expression.operands.size());
      for (const Expression& operand : expression.operands)
        elements.push_back(lower(operand, context.with_probe_limit(ProbeMode::ObserveOnly)));
      return make_array(context.pool(), elements, expression.span);
    }
    case ExpressionKind::Temporal:
      reject(expression.tokens.front(), "a temporal operator cannot stand inside a value",
             "combine formulas by !, &&, || and ->");
    case ExpressionKind::Quoted:
    case ExpressionKind::Query: break;
  }
  unreachable();
}

}  // namespace

LoweringContext LoweringContext::forbidding_draws(std::string_view where) const {
  LoweringContext context = *this;
  context.draws = context.probes = nullptr;
  context.no_draws_reason = where;
  return context;
}

LoweringContext LoweringContext::only_if(ExprId condition) const {
  LoweringContext context = *this;
  if (prelude() != nullptr)
    context.path_condition = path_condition ? pool().both(*path_condition, condition) : condition;
  return context;
}

LoweringContext LoweringContext::with_probe_limit(ProbeMode bound) const {
  LoweringContext context = *this;
  context.probe_mode = std::max(probe_mode, bound);
  return context;
}

const LocalBinding* find_local(std::string_view name, const LoweringContext& context) {
  const LocalBinding* local = context.locals;
  while (local != nullptr && local->name != name) local = local->outer;
  return local;
}

TypedTerm lower(const Expression& expression, const LoweringContext& context) {
  LoweringWorkspace& workspace = context.workspace();
  if (workspace.depth >= syntax::max_nesting)
    reject(expression.span,
           fmt::format("this is defined in terms of itself, or nested deeper than the limit of {}",
                       syntax::max_nesting));
  const syntax::NestingGuard nesting(workspace.depth, expression.span);
  TypedTerm term = lower_node(expression, context);
  term.span = expression.span;
  workspace.expanded_terms += term.values.size();
  const ir::Expr& first = context.pool()[term.id()];
  const auto limit = [&](double count, double bound, std::string_view where) {
    if (count > bound)
      reject(expression.span,
             fmt::format("written out, this is past the limit of {:.0f} operators {}", bound, where));
  };
  limit(first.depth, max_depth, "in a row");
  limit(first.size, max_size, "in an expression; name a part of it with `let`");
  limit(static_cast<double>(workspace.expanded_terms), max_expansions, "in a model");
  return term;
}

ExprId lower_condition(const Expression& expression, const LoweringContext& context) {
  return convert(context.pool(), lower(expression, context), bool_type).id();
}

ir::Value value_of(ExprId id, const Span& span, const ir::ExprPool& pool) try {
  if (!pool.variables_read({id}).empty()) reject(span, "this must be constant");
  const ir::Value value = ir::evaluate(pool, id, {});
  if (!std::isfinite(value)) reject(span, fmt::format("this is {}", std::isnan(value) ? "NaN" : "infinite"));
  return value;
} catch (const ir::EvaluationError& error) {
  reject(span, error.what());
}

ir::Value evaluate(const Expression& expression, const ReqType& type, const LoweringContext& context) {
  return value_of(convert(context.pool(), lower(expression, context.for_constants()), type).id(),
                  expression.span, context.pool());
}

ReqType lower_type(const ast::Type& type, InstanceScope& scope) {
  static const std::map<std::string_view, ReqType::Base> bases{{"bool", ReqType::Base::Bool},
                                                               {"int", ReqType::Base::Int},
                                                               {"float", ReqType::Base::Float},
                                                               {"double", ReqType::Base::Double}};
  const std::string_view name = type.name.text();
  ReqType result{bases.contains(name) ? bases.at(name) : ReqType::Base::Enum,
                 bases.contains(name) ? nullptr : scope.find_enumeration(name)};
  if (result.base == ReqType::Base::Enum && result.enumeration == nullptr) {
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

const TypedTerm& value_of(ConstantSymbol& constant) {
  if (constant.value) return *constant.value;
  const ast::Constant& written = *constant.syntax;
  InstanceScope& owner = *constant.owner;
  ir::ExprPool& pool = owner.model().expressions;
  if (constant.evaluation_depth > 0)
    reject(written.name, fmt::format("'{}' is defined in terms of itself", written.name.text()));
  const syntax::NestingGuard recursion_guard(constant.evaluation_depth, written.name);

  const ReqType type = lower_type(written.type, owner);
  TypedTerm term;
  if (const auto setting = owner.workspace().settings.find(&written);
      setting != owner.workspace().settings.end()) {
    term = {
        type.is_real() ? double_type : type, {pool.constant(type.ir_type(), setting->second)}, written.name};
  } else if (constant.argument != nullptr) {
    term = lower(*constant.argument, {owner.parent()});
  } else if (written.value) {
    term = lower(*written.value, {&owner});
  } else if (owner.declaration() != nullptr) {
    reject(owner.declaration()->component,
           fmt::format("the constant '{}' of this instance has no value", written.name.text()),
           fmt::format("write {}({} = ...)", owner.syntax().name.text(), written.name.text()));
  } else {
    frontends::reject_unset_constants({written.name});
  }
  term = convert(pool, term, type);
  for (ExprId& id : term.values) id = pool.constant(type.ir_type(), value_of(id, term.span, pool));
  return constant.value.emplace(std::move(term));
}

ir::Element ArraySlice::operator()(ir::ExprPool& pool, std::uint32_t i) const {
  return {array, i == 0 ? offset : pool.binary(BinaryOp::Add, offset, pool.constant(ir::Type::Int, i))};
}

ArraySlice slice_of(const Expression& expression, const ReqType& type, const ir::Array& array,
                    const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  ArraySlice slice{type, array, pool.constant(ir::Type::Int, 0)};
  for (std::size_t i = 1; expression.kind == ExpressionKind::Index && i < expression.operands.size(); ++i) {
    const Expression& written = expression.operands[i];
    if (!slice.type.is_array())
      reject(written.span, fmt::format("this is one index too many for {}", type.to_string()));
    const std::uint32_t count = slice.type.dimensions.front();
    slice.type.dimensions.erase(slice.type.dimensions.begin());
    const TypedTerm term = lower(written, context);
    const ExprId index = term.type.scalar() == term.type && term.type.base == ReqType::Base::Enum
                             ? term.id()
                             : convert(pool, term, int_type).id();
    if (const auto known = pool.constant_value(index);
        known && !context.may_be_dead_code && (*known < 0 || *known >= count))
      reject(written.span, ir::explain_failure(BinaryOp::CheckIndex, *known, count));
    ExprId step = pool.binary(BinaryOp::CheckIndex, index, pool.constant(ir::Type::Int, count));
    if (slice.type.is_array())
      step = pool.binary(BinaryOp::Multiply, step, pool.constant(ir::Type::Int, slice.type.size()));
    slice.offset = i == 1 ? step : pool.binary(BinaryOp::Add, slice.offset, step);
  }
  return slice;
}

}  // namespace assay::req
