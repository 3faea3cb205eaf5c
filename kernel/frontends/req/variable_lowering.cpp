#include "kernel/frontends/req/variable_lowering.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/draws.h"
#include "kernel/frontends/req/statements.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using ir::ExprId;
using VariableKind = ast::Variable::Kind;

ir::Range range_of(const ast::Variable& written, const ReqType& type, InstanceScope& scope) {
  if (written.range.empty()) return type.range();
  const Span span = written.range[0].span.through(written.range[1].span);
  if (!type.is_number()) reject(span, "only a number has a range");
  // The bounds of a float are rounded to float too, so that a value at a bound stays inside the range.
  const ir::Range range{evaluate(written.range[0], type.scalar(), {&scope}),
                        evaluate(written.range[1], type.scalar(), {&scope})};
  if (range.low > range.high) reject(span, fmt::format("the range [{}, {}] is empty", range.low, range.high));
  return range;
}

/// Returns the subscripts of an array's element, such as "[1][2]", given its index in row-major order.
std::string subscripts(const ReqType& type, std::uint32_t offset) {
  std::string text;
  for (std::size_t i = type.dimensions.size(); i-- > 0; offset /= type.dimensions[i])
    text.insert(0, fmt::format("[{}]", offset % type.dimensions[i]));
  return text;
}

/// Whether it is an in port of a component that is tested on its own. Nothing is connected to such a port, so
/// it acts as an input of the model.
bool is_open_port(const VariableSymbol& var) {
  return var.kind() == VariableKind::InPort && var.owner->is_isolated();
}

void declare(VariableSymbol& var) {
  const ast::Variable& written = *var.syntax;
  InstanceScope& scope = *var.owner;
  ir::Model& model = scope.model();
  const ReqType type = lower_type(written.type, scope);
  if (written.is_nondeterministic && type.is_number() && written.range.empty()) {
    reject(written.name, fmt::format("'{}' may be anything in its range, but has none", written.name.text()),
           written.kind == VariableKind::Input ? "give it `in [low, high]`, or `~` and a distribution"
                                               : "give it `in [low, high]`");
  }
  scope.workspace().check_variable_limit(type.size(), written.name);
  const bool is_input = written.kind == VariableKind::Input || is_open_port(var);
  ir::Variable variable = make_unnamed_variable(is_input ? ir::Role::Input : ir::Role::Declared,
                                                type.ir_type(), range_of(written, type, scope));
  variable.name = scope.prefix() + std::string(written.name.text());
  variable.is_single_precision = type.base == ReqType::Base::Float;
  if (type.enumeration != nullptr) variable.enumerators = type.enumeration->enumerators;

  var.type = type;
  var.variables =
      type.is_array() ? model.add_array(variable, type.size()) : ir::Array{model.add(variable), 1};
  for (std::uint32_t i = 0; i < type.size(); ++i)
    model.variables[index(var.variables[i])].name += subscripts(type, i);
  if (written.kind == VariableKind::InPort || written.kind == VariableKind::OutPort) {
    var.present = model.add(
        make_unnamed_variable(is_input ? ir::Role::Input : ir::Role::Hidden, ir::Type::Bool, {0, 1}));
    model.variables.back().name = fmt::format("present({})", variable.name);
  }
}

/// Lowers the initial value or the distribution. If a scalar expression for an array has a draw, each element
/// gets its own draw.
TypedTerm lower_definition(const VariableSymbol& var, const LoweringContext& context) {
  const ast::Variable& written = *var.syntax;
  TypedTerm all_elements{var.type, {}, written.value ? written.value->span : written.name};
  while (all_elements.values.size() < var.type.size()) {
    if (written.is_nondeterministic) {
      all_elements.values.push_back(
          draw_any(var.type.scalar(), context.model()[var.variables.first].range, written.name, context));
      continue;
    }
    const TypedTerm term = lower(*written.value, context);
    if (term.type.is_array() || context.draws->empty()) return convert(context.pool(), term, var.type);
    all_elements.values.push_back(convert(context.pool(), term, var.type.scalar()).id());
  }
  return all_elements;
}

void assign_all_elements(const VariableSymbol& var, const TypedTerm& value, const LoweringContext& context) {
  assign({var.type, var.variables, context.pool().constant(ir::Type::Int, 0)}, value, value.span, context);
}

/// Returns the statements that compute the initial value. A constant value is stored in the variable instead.
ir::Block initialise(const VariableSymbol& var) try {
  ir::Block block;
  ContextDependence dependence;
  const std::string name = var.owner->prefix() + std::string(var.syntax->name.text());
  LoweringContext context = context_for(*var.owner);
  context.owner_name = name;
  context.draws = &block;
  context.dependence = &dependence;
  const TypedTerm value = lower_definition(var, context);
  if (dependence.on_period) reject(value.span, "an initial value has no past to speak of");
  if (!context.pool().variables_read(value.values).empty()) {
    assign_all_elements(var, value, context);
    return block;
  }
  for (std::uint32_t i = 0; i < var.variables.size; ++i) {
    ir::Variable& variable = context.model().variables[index(var.variables[i])];
    const ir::Value initial = value_of(value.values[i], value.span, context.pool());
    if (!variable.range.contains(initial)) {
      reject(
          value.span,
          fmt::format("the initial value {} is outside the range [{}, {}]", variable.format_value(initial),
                      variable.format_value(variable.range.low), variable.format_value(variable.range.high)));
    }
    variable.initial = initial;
  }
  return block;
} catch (const InputError& error) {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.kind = "initial-value";
    diagnostic.subjects = {var.owner->prefix() + std::string(var.syntax->name.text())};
  }
  throw InputError(diagnostics);
}

/// An in port of an isolated component may receive any message in each tick, or none.
ir::Block draw_open_port(const VariableSymbol& port) {
  ir::Block block;
  LoweringContext context = context_for(*port.owner);
  context.draws = &block;
  const ExprId arrives = draw_bernoulli(context.pool().real(0.5), context, true);
  block.push_back({ir::Assignment{*port.present, arrives}});
  ir::If arrival{context.model().read(*port.present)};
  context.draws = &arrival.then;
  const Span& name = port.syntax->name;
  const ReqType type = port.type.scalar();
  const ir::Range range = context.model()[port.variables.first].range;
  for (std::uint32_t i = 0; i < port.variables.size; ++i) {
    const bool is_unbounded = type.is_number() && port.syntax->range.empty();
    const ExprId value =
        is_unbounded ? draw_unbounded(type, name, context) : draw_any(type, range, name, context);
    arrival.then.push_back({ir::Assignment{port.variables[i], value, name}});
  }
  block.push_back({std::move(arrival)});
  return block;
}

ir::Block draw_input(const VariableSymbol& var) {
  ir::Model& model = var.owner->model();
  const TickSchedule schedule = lower_schedule(var.syntax->schedule, *var.owner);
  ir::Block block;
  LoweringContext context = context_for(*var.owner);
  context.draws = &block;
  context.period = schedule.period;
  assign_all_elements(var, lower_definition(var, context), context);
  if (schedule.period == 1) return block;
  const ir::VarId phase = add_counter(model, schedule.period - 1);
  return {{ir::If{has_value(model, phase, schedule.offset), block}},
          {ir::Assignment{phase, increment_modulo(model, phase, schedule.period)}}};
}

/// Sorts the blocks that define variables topologically, so that each block follows those whose results it
/// reads. It rejects cycles, except that an input may read its own previous value.
class DependencyOrder {
 public:
  DependencyOrder(InstanceScope& top, VariableKind kind, ir::Block (*define)(const VariableSymbol&))
      : model_(top.model()), may_read_itself_(kind == VariableKind::Input) {
    Diagnostics& errors = top.workspace().errors;
    top.for_each_instance([&](InstanceScope& scope) {
      for (const VariableSymbol* var : scope.variables()) {
        if (var->kind() != kind || !(var->syntax->value || var->syntax->is_nondeterministic)) continue;
        errors.attempt([&] { definitions_.emplace(var->variables.first, Definition{var, define(*var)}); });
      }
    });
    for (auto& entry : definitions_) errors.attempt([&] { emit(entry.second); });
  }

  ir::Block block() && { return std::move(ordered_); }

 private:
  struct Definition {
    const VariableSymbol* var;
    ir::Block block;
    bool is_visited = false, is_emitted = false;
  };

  Definition* definition_of(ir::VarId id) {
    auto entry = definitions_.upper_bound(id);
    if (entry == definitions_.begin()) return nullptr;
    const ir::Array& variables = (--entry)->second.var->variables;
    return id < variables[variables.size] ? &entry->second : nullptr;
  }

  void emit(Definition& definition) {
    if (definition.is_emitted) return;
    const Span& name = definition.var->syntax->name;
    if (definition.is_visited) {
      definition.is_emitted = true;
      reject(name, fmt::format("'{}' is defined in terms of itself", name.text()));
    }
    definition.is_visited = true;
    const syntax::NestingGuard nesting(depth_, name);
    std::vector<ExprId> expressions;
    for_each_statement(definition.block, [&](const ir::Statement& s) {
      std::ranges::copy(expressions_of(s), std::back_inserter(expressions));
    });
    for (const ir::VarId id : model_.expressions.variables_read(expressions)) {
      Definition* needed = definition_of(id);
      if (needed != nullptr && (needed != &definition || !may_read_itself_)) emit(*needed);
    }
    std::ranges::move(definition.block, std::back_inserter(ordered_));
    definition.is_emitted = true;
  }

  const ir::Model& model_;
  bool may_read_itself_;
  std::map<ir::VarId, Definition> definitions_;
  ir::Block ordered_;
  int depth_ = 0;
};

}  // namespace

void declare_variables(InstanceScope& scope) {
  std::erase_if(scope.variables(), [&](VariableSymbol* var) {
    return !scope.workspace().errors.attempt([&] { declare(*var); });
  });
}

ir::Block lower_initial_values(InstanceScope& top) {
  return DependencyOrder(top, VariableKind::Var, initialise).block();
}

ir::Block lower_inputs(InstanceScope& top) {
  ir::Block block;
  for (const VariableSymbol* var : top.variables()) {
    if (is_open_port(*var))
      top.workspace().errors.attempt([&] { block = std::move(block) + draw_open_port(*var); });
  }
  return std::move(block) + DependencyOrder(top, VariableKind::Input, draw_input).block();
}

}  // namespace assay::req
