#include "kernel/frontends/req/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/frontends/req/decisions.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/support/errors.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using ast::Statement;
using ir::ExprId;
using StatementKind = Statement::Kind;
using VariableKind = ast::Variable::Kind;
using AccessKind = InstrumentedModel::Access::Kind;

constexpr std::size_t max_call_depth = 100;

void append(ir::Block& block, ir::Block more) { std::ranges::move(more, std::back_inserter(block)); }

void require_writable(const VariableSymbol& var, const Span& name, const InstanceScope& scope) {
  if (var.owner != &scope)
    reject(name, fmt::format("'{}' belongs to an inner instance", name.text()), "send to it through a port");
  if (var.kind() == VariableKind::Input)
    reject(name, fmt::format("'{}' is an input, so it cannot be set", name.text()));
  if (var.kind() == VariableKind::InPort)
    reject(name, fmt::format("'{}' is an in port, so it cannot be set", name.text()));
}

}  // namespace

LoweringContext context_for(InstanceScope& scope, ModeNode& mode, bool is_entry) {
  LoweringContext context = context_for(scope);
  context.mode = &mode;
  const Instrumentation* instrumentation = scope.workspace().instrumentation;
  return instrumentation != nullptr ? instrumentation->context_for(mode, context, is_entry) : context;
}

ArraySlice target_of(const ast::Expression& target, const LoweringContext& context) {
  const ast::Expression& base_expression =
      target.kind == ast::Expression::Kind::Index ? target.operands.front() : target;
  if (base_expression.kind != ast::Expression::Kind::Name)
    reject(target.span, "expected a variable, or an element of one");
  if (const LocalBinding* local = find_local(base_expression.span.text(), context)) {
    if (!local->variables) reject(base_expression.span, "the index of a loop cannot be set");
    return slice_of(target, local->term.type, *local->variables, context);
  }
  const VariableSymbol& var = context.scope->variable(base_expression.span);
  require_writable(var, base_expression.span, *context.scope);
  if (var.kind() == VariableKind::OutPort)
    reject(base_expression.span, fmt::format("'{}' is a port", base_expression.span.text()),
           fmt::format("write `send {}(...);`", base_expression.span.text()));
  return slice_of(target, var.type, var.variables, context);
}

void assign(const ArraySlice& target, const TypedTerm& value, const Span& span,
            const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  std::vector<ExprId> values = convert(pool, value, target.type).values;
  ArraySlice slice = target;
  context.workspace().count_statements(static_cast<double>(values.size()), span);
  const auto copy_to_scratch = [&](ExprId& id, const ir::Range& range, const std::string& name) {
    const ir::VarId kept = context.workspace().add_scratch(pool[id].type, range);
    context.model().variables[index(kept)].name = name;
    context.draws->push_back({ir::Assignment{kept, id, span}});
    id = context.model().read(kept);
  };
  // Evaluate elements into scratch variables first where needed. Otherwise an earlier write could change the
  // value of a later element, or remain in the state after a later element faults.
  if (values.size() > 1) {
    const ir::Variable first = context.model()[target.array.first];
    const bool reads_itself = std::ranges::any_of(pool.variables_read(values), [&](ir::VarId id) {
      return id >= target.array.first && id < target.array[target.array.size];
    });
    for (ExprId& id : values) {
      const ir::Range range = pool[id].range;
      if (range.may_fail || !first.range.contains(range) || (reads_itself && !pool.constant_value(id)))
        copy_to_scratch(id, first.range, first.name.substr(0, first.name.find('[')));
    }
    if (!pool.constant_value(slice.offset)) copy_to_scratch(slice.offset, pool[slice.offset].range, {});
  }
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    const ir::Element element = slice(pool, i);
    if (const auto known = pool.constant_value(element.subscript)) {
      context.draws->push_back({ir::Assignment{element.array[*known], values[i], span}});
    } else {
      context.draws->push_back({ir::ElementAssignment{element, values[i], span}});
    }
  }
}

void unroll(const Statement& loop, const LoweringContext& context,
            const std::function<void(const LoweringContext&)>& body) {
  for (const ast::Expression& end : loop.expressions) number_type(lower(end, context.for_constants()));
  const auto first = static_cast<std::int64_t>(evaluate(loop.expressions[0], int_type, context));
  const auto last = static_cast<std::int64_t>(evaluate(loop.expressions[1], int_type, context));
  context.workspace().count_statements(static_cast<double>(std::max<std::int64_t>(last - first + 1, 0)),
                                       loop.span);
  for (std::int64_t i = first; i <= last; ++i) {
    const LocalBinding index{loop.name.text(),
                             {int_type, {context.pool().constant(ir::Type::Int, static_cast<double>(i))}},
                             {},
                             context.locals};
    LoweringContext inside = context;
    inside.locals = &index;
    inside.may_be_dead_code = true;
    body(inside);
  }
}

ir::Block StatementLowering::lower_block(const ast::Block& block, LoweringContext context) {
  ir::Block lowered;
  context.draws = &lowered;
  std::deque<LocalBinding> locals;
  for (const Statement& statement : block) {
    const bool succeeded = scope_.workspace().errors.attempt([&] {
      if (statement.kind == StatementKind::Let) {
        context.locals = &locals.emplace_back(lower_let(statement, context));
      } else {
        lower_statement(statement, context);
      }
    });
    if (!succeeded && statement.kind == StatementKind::Let)
      break;  // Every use of the name would be another error.
  }
  return lowered;
}

void StatementLowering::lower_statement(const Statement& statement, const LoweringContext& context) {
  ir::Block& out = *context.draws;
  switch (statement.kind) {
    case StatementKind::Assign: lower_assignment(statement, context); return;
    case StatementKind::Send: lower_send(statement, context); return;
    case StatementKind::Group: append(out, lower_block(statement.blocks.front(), context)); return;
    case StatementKind::If: append(out, lower_branches(statement, 0, context)); return;
    case StatementKind::For:
      unroll(statement, context, [&](const LoweringContext& inside) {
        append(out, lower_block(statement.blocks.front(), inside));
      });
      return;
    case StatementKind::Call:
      out.push_back({ir::Call{procedure_of(scope_.module(statement.name), statement.name, context)}});
      if (instrumentation_ != nullptr)
        instrumentation_->record_call(scope_.module(statement.name), statement.name, context);
      return;
    case StatementKind::Assert: {
      const ExprId condition =
          lower_condition(statement.expressions.front(), context.with_probe_limit(ProbeMode::Off));
      out.push_back({ir::Check{condition, "this assertion does not hold", {}, statement.span}});
      return;
    }
    case StatementKind::Let:
    case StatementKind::Equation: break;
  }
  unreachable();
}

LocalBinding StatementLowering::lower_let(const Statement& let, const LoweringContext& context) {
  const TypedTerm value = lower_value(let.expressions.front(), context);
  ReqType type = value.type;
  if (type.is_real()) type.base = ReqType::Base::Double;
  scope_.workspace().check_variable_limit(type.size(), let.name);
  ir::Variable variable = make_unnamed_variable(ir::Role::Scratch, type.ir_type(), type.range());
  variable.name = let.name.text();
  const ir::Array variables =
      type.is_array() ? model_.add_array(variable, type.size()) : ir::Array{model_.add(variable), 1};
  assign({type, variables, model_.expressions.constant(ir::Type::Int, 0)}, value, let.span, context);
  LocalBinding local{let.name.text(), {type}, variables, context.locals};
  for (std::uint32_t i = 0; i < variables.size; ++i) local.term.values.push_back(model_.read(variables[i]));
  return local;
}

void StatementLowering::lower_assignment(const Statement& assignment, const LoweringContext& context) {
  ir::ExprPool& pool = model_.expressions;
  const ArraySlice target = target_of(assignment.expressions.front(), context);
  TypedTerm value;
  if (!scope_.workspace().errors.attempt(
          [&] { value = lower_value(assignment.expressions.back(), context); })) {
    if (instrumentation_ == nullptr) return;
    // When instrumenting, replace the invalid expression by an unknown value, so that lint can continue.
    const ir::Variable like = model_[target.array.first];
    value = {target.type.scalar(),
             {model_.read(model_.add(make_unnamed_variable(ir::Role::Hidden, like.type, like.range)))}};
  }
  if (instrumentation_ != nullptr) {
    if (assignment.name.text() != "=")
      instrumentation_->record_target_access(AccessKind::Read, assignment.expressions.front(), context);
    instrumentation_->record_target_access(AccessKind::Write, assignment.expressions.front(), context);
  }
  if (const std::string_view op = assignment.name.text(); op != "=") {
    const TypedTerm old{target.type, {model_.read(target(pool, 0))}, assignment.expressions.front().span};
    const Span written = value.span;
    value = apply_infix(pool, op.substr(0, 1), old, value);
    value.span = written;
  }
  assign(target, value, assignment.span, context);
}

ir::Block StatementLowering::lower_branches(const Statement& conditional, std::size_t first,
                                            LoweringContext context) {
  if (first == conditional.blocks.size()) return {};
  if (first == conditional.expressions.size()) return lower_block(conditional.blocks[first], context);
  const syntax::NestingGuard nesting(scope_.workspace().branch_depth, conditional.expressions[first].span,
                                     max_branch_depth);
  ir::Block lowered;
  context.draws = &lowered;
  ir::If branch{.span = conditional.expressions[first].span};
  const bool has_else = first + 1 < conditional.blocks.size();
  scope_.workspace().errors.attempt([&] {
    branch.condition =
        lower_decision(conditional.expressions[first], DecisionKind::Branch, context, has_else);
  });
  const std::optional<ir::Value> constant_condition = model_.expressions.constant_value(branch.condition);
  const bool was_disabled = context.is_disabled_by_constant;
  context.may_be_dead_code = context.may_be_dead_code || constant_condition;
  context.is_disabled_by_constant = was_disabled || constant_condition == 0;
  branch.then = lower_block(conditional.blocks[first], context);
  context.is_disabled_by_constant = was_disabled || constant_condition == 1;
  branch.otherwise = lower_branches(conditional, first + 1, context);
  lowered.push_back({std::move(branch)});
  return lowered;
}

void StatementLowering::lower_send(const Statement& send, const LoweringContext& context) {
  const VariableSymbol& port = scope_.variable(send.name);
  if (port.kind() != VariableKind::OutPort)
    reject(send.name, fmt::format("'{}' is not an out port", send.name.text()));
  require_writable(port, send.name, scope_);
  assign({port.type, port.variables, model_.expressions.constant(ir::Type::Int, 0)},
         lower_value(send.expressions.front(), context), send.span, context);
  if (instrumentation_ != nullptr)
    instrumentation_->record_access(AccessKind::Write, port, send.name, context);
  context.draws->push_back({ir::Assignment{*port.present, model_.expressions.boolean(true)}});
}

ir::ProcedureId StatementLowering::procedure_of(const ast::Module& module, const Span& call,
                                                const LoweringContext& context) {
  std::vector<ModuleSpecialization>& specializations = specializations_[&module];
  auto specialization = std::ranges::find_if(specializations, [&](const ModuleSpecialization& v) {
    return !v.dependence.on_call && (!v.dependence.on_mode || v.mode == context.mode) &&
           (!v.dependence.on_period || v.period == context.period);
  });
  if (specialization == specializations.end()) {
    if (active_calls_.size() >= max_call_depth)
      reject(call, fmt::format("calls are nested deeper than the limit of {}", max_call_depth));
    if (!active_calls_.insert(&module).second)
      reject(call, fmt::format("the module '{}' calls itself", module.name.text()));
    const ModuleSpecialization lowered = lower_module(module, context);
    active_calls_.erase(&module);
    specialization = specializations.insert(specializations.end(), lowered);
  }
  if (context.dependence != nullptr) {
    context.dependence->on_mode = context.dependence->on_mode || specialization->dependence.on_mode;
    context.dependence->on_period = context.dependence->on_period || specialization->dependence.on_period;
    context.dependence->on_call = context.dependence->on_call || specialization->dependence.on_call;
  }
  return specialization->procedure;
}

StatementLowering::ModuleSpecialization StatementLowering::lower_module(const ast::Module& module,
                                                                        LoweringContext context) {
  Diagnostics& errors = scope_.workspace().errors;
  for (const std::vector<Span>* names : {&module.inputs, &module.outputs}) {
    for (const Span& name : *names) {
      if (scope_.find(name.text()) == nullptr) errors.attempt([&] { scope_.reject_unknown(name, {}); });
    }
  }
  if (instrumentation_ != nullptr) context = instrumentation_->context_for(module, context);
  ModuleSpecialization specialization{{}, context.mode, context.period};
  ir::Block body;
  context.locals = nullptr;
  context.may_be_dead_code = false;
  context.is_in_module = true;
  context.dependence = &specialization.dependence;
  context.draws = &body;
  ir::If run{model_.expressions.boolean(true)};
  if (module.precondition)
    errors.attempt([&] {
      run = {lower_decision(*module.precondition, DecisionKind::Precondition, context),
             {},
             {},
             module.precondition->span};
    });
  run.then = lower_block(module.body, context);
  body.push_back({std::move(run)});
  specialization.procedure = model_.add(
      ir::Procedure{scope_.prefix() + std::string(module.name.text()), std::move(body), module.name});
  if (instrumentation_ != nullptr)
    instrumentation_->record_procedure(module, scope_, specialization.procedure);
  return specialization;
}

void StatementLowering::check_uncalled_modules(const LoweringContext& check_context) {
  for (const ast::Module& module : scope_.syntax().modules) {
    if (!specializations_.contains(&module)) procedure_of(module, module.name, check_context);
  }
}

}  // namespace assay::req
