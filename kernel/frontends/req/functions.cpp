#include "kernel/frontends/req/functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/frontends/req/draws.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/lookup_tables.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/spelling.h"

namespace assay::req {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;
using ir::UnaryOp;

std::vector<TypedTerm> arguments_of(const Expression& call, const LoweringContext& context) {
  std::vector<TypedTerm> terms;
  terms.reserve(call.operands.size());
  for (const Expression& operand : call.operands) terms.push_back(lower(operand, context));
  return terms;
}

template <UnaryOp Op>
TypedTerm unary_real_function(const Expression& call, const LoweringContext& context) {
  const TypedTerm operand = lower(call.operands.front(), context);
  // exp(-inf) and atan(inf) are finite, so an overflow in the operand would go unnoticed without a check.
  const bool hides_infinity = Op == UnaryOp::Exp || Op == UnaryOp::Atan;
  return {double_type,
          {context.pool().unary(Op, hides_infinity ? convert_finite(context.pool(), operand, double_type)
                                                   : convert(context.pool(), operand, double_type).id())}};
}

template <BinaryOp Op>
TypedTerm binary_real_function(const Expression& call, const LoweringContext& context) {
  const std::vector<TypedTerm> terms = arguments_of(call, context);
  const ExprId lhs = convert_finite(context.pool(), terms[0], double_type);
  return {double_type,
          {context.pool().binary(Op, lhs, convert_finite(context.pool(), terms[1], double_type))}};
}

template <UnaryOp Op>
TypedTerm rounding(const Expression& call, const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  TypedTerm number = lower(call.operands.front(), context);
  if (number_type(number) == int_type) return number;
  if (Op != UnaryOp::Round) return {int_type, {pool.unary(Op, number.id())}};
  // As in C, ties are rounded away from zero.
  const ExprId size = pool.unary(Op, pool.unary(UnaryOp::Abs, number.id()));
  return {int_type,
          {pool.select(pool.binary(BinaryOp::Less, number.id(), pool.real(0)),
                       pool.unary(UnaryOp::Negate, size), size)}};
}

TypedTerm absolute(const Expression& call, const LoweringContext& context) {
  const TypedTerm number = lower(call.operands.front(), context);
  const ReqType type = number_type(number);
  return {type, {context.pool().unary(UnaryOp::Abs, number.id())}};
}

/// Lowers `min` or `max`. Each argument is a number or an array of numbers.
TypedTerm min_or_max(const Expression& call, const LoweringContext& context) {
  std::optional<TypedTerm> result;
  for (const TypedTerm& argument : arguments_of(call, context)) {
    for (const ExprId id : argument.values) {
      const TypedTerm next{argument.type.scalar(), {id}, argument.span, argument.is_bit_pattern};
      number_type(next);
      result = result ? apply_infix(context.pool(), call.tokens.front().text(), *result, next) : next;
    }
  }
  return *result;
}

TypedTerm saturate(const Expression& call, const LoweringContext& context) {
  const std::vector<TypedTerm> terms = arguments_of(call, context);
  return apply_infix(context.pool(), "min", apply_infix(context.pool(), "max", terms[0], terms[1]), terms[2]);
}

TypedTerm table(const Expression& call, const LoweringContext& context) {
  return lower_lookup(context.pool(), call.span, arguments_of(call, context),
                      context.stage != nullptr ? context.stage->tables : nullptr);
}

const Span& name_argument(const Expression& call, const LoweringContext& context, std::string_view of_what) {
  const Expression& operand = call.operands.front();
  if (operand.kind != Expression::Kind::Name)
    reject(operand.span, fmt::format("expected the name of {}", of_what));
  if (context.recorder == nullptr || !context.allows_variables)
    reject(call.span, "this cannot be used here, where no state is seen");
  return operand.span;
}

/// Lowers `active(M)`. While a transition tests the guards of the modes that it would enter, those modes
/// already count as active.
TypedTerm active(const Expression& call, const LoweringContext& context) {
  const Span& name = name_argument(call, context, "a mode");
  const auto [tree, mode] = context.scope->mode(name, context.is_in_module ? nullptr : context.mode);
  if (context.entering_leaf != nullptr && std::ranges::count(tree->all(), context.entering_leaf) > 0)
    return {bool_type, {context.pool().boolean(mode->contains(*context.entering_leaf))}};
  return {bool_type, {tree->is_active(*mode)}};
}

TypedTerm present(const Expression& call, const LoweringContext& context) {
  const Span& name = name_argument(call, context, "a port");
  const VariableSymbol& port = context.scope->variable(name);
  if (!port.present) reject(name, fmt::format("'{}' is not a port", name.text()));
  if (port.owner != context.scope && !context.is_query && !context.is_check_only)
    reject(name, "only a property can ask this of an inner instance's port", "connect it to a port");
  if (Instrumentation* instrumentation = context.workspace().instrumentation)
    instrumentation->record_access(InstrumentedModel::Access::Kind::Read, port, name, context);
  return {bool_type, {context.model().read(*port.present)}};
}

struct BuiltInFunction {
  std::size_t min_arguments, max_arguments;
  TypedTerm (*lower)(const Expression& call, const LoweringContext& context);
};

const std::map<std::string_view, BuiltInFunction>& built_ins() {
  static const std::map<std::string_view, BuiltInFunction> all{
      {"abs", {1, 1, absolute}},
      {"min", {1, SIZE_MAX, min_or_max}},
      {"max", {1, SIZE_MAX, min_or_max}},
      {"sat", {3, 3, saturate}},
      {"sqrt", {1, 1, unary_real_function<UnaryOp::Sqrt>}},
      {"exp", {1, 1, unary_real_function<UnaryOp::Exp>}},
      {"log", {1, 1, unary_real_function<UnaryOp::Log>}},
      {"sin", {1, 1, unary_real_function<UnaryOp::Sin>}},
      {"cos", {1, 1, unary_real_function<UnaryOp::Cos>}},
      {"tan", {1, 1, unary_real_function<UnaryOp::Tan>}},
      {"atan", {1, 1, unary_real_function<UnaryOp::Atan>}},
      {"atan2", {2, 2, binary_real_function<BinaryOp::Atan2>}},
      {"pow", {2, 2, binary_real_function<BinaryOp::Power>}},
      {"floor", {1, 1, rounding<UnaryOp::Floor>}},
      {"ceil", {1, 1, rounding<UnaryOp::Ceil>}},
      {"round", {1, 1, rounding<UnaryOp::Round>}},
      {"lookup", {3, 5, table}},
      {"active", {1, 1, active}},
      {"present", {1, 1, present}},
      {"last", {1, 2, lower_last}},
      {"duration", {2, 2, lower_duration}},
      {"after", {1, 1, lower_after}},
      {"first", {0, 0, lower_first}},
      {"uniform", {2, 2, lower_draw}},
      {"uniform_int", {2, 2, lower_draw}},
      {"bernoulli", {1, 1, lower_draw}},
      {"normal", {2, 2, lower_draw}},
      {"exponential", {1, 1, lower_draw}},
  };
  return all;
}

void check_argument_count(const Expression& call, std::size_t min_arguments, std::size_t max_arguments) {
  const std::size_t given = call.operands.size();
  if (given >= min_arguments && given <= max_arguments) return;
  const std::size_t nearest = given < min_arguments ? min_arguments : max_arguments;
  const char* qualifier = given < min_arguments ? "at least " : "at most ";
  reject(call.span, fmt::format("'{}' takes {}{} argument{}, not {}", call.tokens.front().text(),
                                min_arguments == max_arguments ? "" : qualifier, nearest,
                                nearest == 1 ? "" : "s", given));
}

TypedTerm inline_call(const ast::Function& function, InstanceScope& declaring_scope,
                      const std::vector<TypedTerm>& arguments, LoweringContext context) {
  context.allows_variables =
      context.allows_variables && (context.scope == &declaring_scope || context.is_query);
  context.scope = &declaring_scope;
  context.locals = nullptr;
  context.may_be_dead_code = true;
  std::deque<LocalBinding> parameters;
  for (const auto& [name, type] : function.parameters) {
    const ReqType wanted = lower_type(type, declaring_scope);
    const TypedTerm& argument = arguments[parameters.size()];
    if (wanted.is_array() && !argument.type.is_array())
      reject(argument.span, fmt::format("expected {}", wanted.to_string()));
    context.locals = &parameters.emplace_back(
        LocalBinding{name.text(), convert(context.pool(), argument, wanted), {}, context.locals});
  }
  return convert(context.pool(), lower(function.body, context), lower_type(function.result, declaring_scope));
}

}  // namespace

TypedTerm lower_call(const Expression& call, const LoweringContext& context) {
  const std::string_view name = call.tokens.front().text();
  if (const auto [function, declaring_scope] = context.scope->find_function(name); function != nullptr) {
    check_argument_count(call, function->parameters.size(), function->parameters.size());
    return inline_call(*function, *declaring_scope,
                       arguments_of(call, context.with_probe_limit(ProbeMode::ObserveOnly)), context);
  }
  const auto found = built_ins().find(name);
  if (found == built_ins().end()) {
    std::vector<std::string> known = context.scope->function_names();
    std::ranges::copy(keys_of(built_ins()), std::back_inserter(known));
    reject(call.tokens.front(), fmt::format("unknown function '{}'", name), did_you_mean(name, known));
  }
  check_argument_count(call, found->second.min_arguments, found->second.max_arguments);
  // A call such as `after(1 s)` adds hidden variables. They get names, so that tests can set them.
  const std::size_t first_new = context.model().variables.size();
  TypedTerm term = found->second.lower(call, context);
  if (Instrumentation* instrumentation = context.workspace().instrumentation)
    instrumentation->name_hidden_variables_from(first_new, context.owner_name, name);
  return term;
}

void check_function(const ast::Function& function, const LoweringContext& context) {
  std::vector<TypedTerm> arguments;
  for (const ast::Parameter& parameter : function.parameters) {
    const ReqType type = lower_type(parameter.type, *context.scope);
    // Pass constants, since the function may use a parameter as a duration or as the breakpoints of a table.
    TypedTerm& argument = arguments.emplace_back(TypedTerm{type, {}, parameter.name});
    for (std::uint32_t i = 1; i <= type.size(); ++i)
      argument.values.push_back(context.pool().constant(type.ir_type(), type.is_number() ? i : 0));
  }
  inline_call(function, *context.scope, arguments, context);
}

}  // namespace assay::req
