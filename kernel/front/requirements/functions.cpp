#include "kernel/front/requirements/functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/base/spelling.h"
#include "kernel/front/requirements/chance.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/tables.h"
#include "kernel/front/requirements/timing.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;
using ir::UnaryOp;

std::vector<Term> arguments_of(const Expression& call, const Place& place) {
  std::vector<Term> terms;
  terms.reserve(call.operands.size());
  for (const Expression& operand : call.operands) terms.push_back(lower(operand, place));
  return terms;
}

template <UnaryOp Op>
Term on_a_real(const Expression& call, const Place& place) {
  const Term operand = lower(call.operands.front(), place);
  const bool hides_infinity = Op == UnaryOp::Exp || Op == UnaryOp::Atan;
  return {double_type,
          {place.pool().unary(Op, hides_infinity ? checked(place.pool(), operand, double_type)
                                                 : convert(place.pool(), operand, double_type).id())}};
}

template <BinaryOp Op>
Term on_two_reals(const Expression& call, const Place& place) {
  const std::vector<Term> terms = arguments_of(call, place);
  const ExprId lhs = checked(place.pool(), terms[0], double_type);
  return {double_type, {place.pool().binary(Op, lhs, checked(place.pool(), terms[1], double_type))}};
}

template <UnaryOp Op>
Term rounding(const Expression& call, const Place& place) {
  ir::ExprPool& pool = place.pool();
  Term number = lower(call.operands.front(), place);
  if (number_type(number) == int_type) return number;
  if (Op != UnaryOp::Round) return {int_type, {pool.unary(Op, number.id())}};
  // As in C, ties are rounded away from zero.
  const ExprId size = pool.unary(Op, pool.unary(UnaryOp::Abs, number.id()));
  return {int_type,
          {pool.select(pool.binary(BinaryOp::Less, number.id(), pool.real(0)),
                       pool.unary(UnaryOp::Negate, size), size)}};
}

Term absolute(const Expression& call, const Place& place) {
  const Term number = lower(call.operands.front(), place);
  const Type type = number_type(number);
  return {type, {place.pool().unary(UnaryOp::Abs, number.id())}};
}

/// Lowers `min` or `max`. Each argument is a number or an array of numbers.
Term extreme(const Expression& call, const Place& place) {
  std::optional<Term> result;
  for (const Term& argument : arguments_of(call, place)) {
    for (const ExprId id : argument.values) {
      const Term next{argument.type.scalar(), {id}, argument.span};
      number_type(next);
      result = result ? apply_infix(place.pool(), call.marks.front().text(), *result, next) : next;
    }
  }
  return *result;
}

Term saturate(const Expression& call, const Place& place) {
  const std::vector<Term> terms = arguments_of(call, place);
  return apply_infix(place.pool(), "min", apply_infix(place.pool(), "max", terms[0], terms[1]), terms[2]);
}

Term table(const Expression& call, const Place& place) {
  return look_up(place.pool(), call.span, arguments_of(call, place),
                 place.stage != nullptr ? place.stage->tables : nullptr);
}

const Span& name_in(const Expression& call, const Place& place, std::string_view of_what) {
  const Expression& operand = call.operands.front();
  if (operand.kind != Expression::Kind::Name)
    reject(operand.span, fmt::format("expected the name of {}", of_what));
  if (place.recorder == nullptr || !place.sees_stores)
    reject(call.span, "this cannot be used here, where no state is seen");
  return operand.span;
}

Term active(const Expression& call, const Place& place) {
  const Span& name = name_in(call, place, "a mode");
  const auto [tree, mode] = place.scope->mode(name, place.is_in_module ? nullptr : place.mode);
  if (place.destination != nullptr && std::ranges::count(tree->all(), place.destination) > 0)
    return {bool_type, {place.pool().boolean(mode->contains(*place.destination))}};
  return {bool_type, {tree->is_active(*mode)}};
}

Term present(const Expression& call, const Place& place) {
  const Span& name = name_in(call, place, "a port");
  const Store& port = place.scope->store(name);
  if (!port.present) reject(name, fmt::format("'{}' is not a port", name.text()));
  if (port.owner != place.scope && !place.is_query && !place.is_trial)
    reject(name, "only a property can ask this of an inner instance's port", "connect it to a port");
  if (Survey* survey = place.workspace().survey) survey->note(Anatomy::Access::Kind::Read, port, name, place);
  return {bool_type, {place.model().read(*port.present)}};
}

struct BuiltIn {
  std::size_t fewest, most;
  Term (*lower)(const Expression& call, const Place& place);
};

const std::map<std::string_view, BuiltIn>& built_ins() {
  static const std::map<std::string_view, BuiltIn> all{
      {"abs", {1, 1, absolute}},
      {"min", {1, SIZE_MAX, extreme}},
      {"max", {1, SIZE_MAX, extreme}},
      {"sat", {3, 3, saturate}},
      {"sqrt", {1, 1, on_a_real<UnaryOp::Sqrt>}},
      {"exp", {1, 1, on_a_real<UnaryOp::Exp>}},
      {"log", {1, 1, on_a_real<UnaryOp::Log>}},
      {"sin", {1, 1, on_a_real<UnaryOp::Sin>}},
      {"cos", {1, 1, on_a_real<UnaryOp::Cos>}},
      {"tan", {1, 1, on_a_real<UnaryOp::Tan>}},
      {"atan", {1, 1, on_a_real<UnaryOp::Atan>}},
      {"atan2", {2, 2, on_two_reals<BinaryOp::Atan2>}},
      {"pow", {2, 2, on_two_reals<BinaryOp::Power>}},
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

void count_arguments(const Expression& call, std::size_t fewest, std::size_t most) {
  const std::size_t given = call.operands.size();
  if (given >= fewest && given <= most) return;
  const std::size_t nearest = given < fewest ? fewest : most;
  const char* qualifier = given < fewest ? "at least " : "at most ";
  reject(call.span, fmt::format("'{}' takes {}{} argument{}, not {}", call.marks.front().text(),
                                fewest == most ? "" : qualifier, nearest, nearest == 1 ? "" : "s", given));
}

Term expand(const ast::Function& function, Scope& home, const std::vector<Term>& arguments, Place place) {
  place.sees_stores = place.sees_stores && (place.scope == &home || place.is_query);
  place.scope = &home;
  place.locals = nullptr;
  place.is_expanded = true;
  std::deque<Local> parameters;
  for (const auto& [name, type] : function.parameters) {
    const Type wanted = lower_type(type, home);
    const Term& argument = arguments[parameters.size()];
    if (wanted.is_array() && !argument.type.is_array())
      reject(argument.span, fmt::format("expected {}", wanted.spell()));
    place.locals = &parameters.emplace_back(
        Local{name.text(), convert(place.pool(), argument, wanted), {}, place.locals});
  }
  return convert(place.pool(), lower(function.body, place), lower_type(function.result, home));
}

}  // namespace

Term lower_call(const Expression& call, const Place& place) {
  const std::string_view name = call.marks.front().text();
  if (const auto [function, home] = place.scope->find_function(name); function != nullptr) {
    count_arguments(call, function->parameters.size(), function->parameters.size());
    return expand(*function, *home, arguments_of(call, place.probing_at_most(Probing::Watching)), place);
  }
  const auto found = built_ins().find(name);
  if (found == built_ins().end()) {
    std::vector<std::string> known = place.scope->function_names();
    std::ranges::copy(keys_of(built_ins()), std::back_inserter(known));
    reject(call.marks.front(), fmt::format("unknown function '{}'", name), did_you_mean(name, known));
  }
  count_arguments(call, found->second.fewest, found->second.most);
  const std::size_t first_new = place.model().variables.size();
  Term term = found->second.lower(call, place);
  if (Survey* survey = place.workspace().survey) survey->christen_from(first_new, place.owner_name, name);
  return term;
}

void try_out(const ast::Function& function, const Place& place) {
  std::vector<Term> arguments;
  for (const ast::Parameter& parameter : function.parameters) {
    const Type type = lower_type(parameter.type, *place.scope);
    // Pass constants, since the function may use a parameter as a duration or as the breakpoints of a table.
    Term& argument = arguments.emplace_back(Term{type, {}, parameter.name});
    for (std::uint32_t i = 1; i <= type.size(); ++i)
      argument.values.push_back(place.pool().constant(type.in_ir(), type.is_number() ? i : 0));
  }
  expand(function, *place.scope, arguments, place);
}

}  // namespace assay::requirements
