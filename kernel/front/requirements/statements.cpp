#include "kernel/front/requirements/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/base/errors.h"
#include "kernel/front/requirements/decisions.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using ast::Statement;
using ir::ExprId;
using Kind = Statement::Kind;
using VariableKind = ast::Variable::Kind;
using Access = Anatomy::Access::Kind;

constexpr std::size_t max_call_depth = 100;

void append(ir::Block& block, ir::Block more) { std::ranges::move(more, std::back_inserter(block)); }

void require_writable(const Store& store, const Span& name, const Scope& scope) {
  if (store.owner != &scope)
    reject(name, fmt::format("'{}' belongs to an inner instance", name.text()), "send to it through a port");
  if (store.kind() == VariableKind::Input)
    reject(name, fmt::format("'{}' is an input, so it cannot be set", name.text()));
  if (store.kind() == VariableKind::InPort)
    reject(name, fmt::format("'{}' is an in port, so it cannot be set", name.text()));
}

}  // namespace

Place in_code_of(Scope& scope, Mode& mode, bool is_entry) {
  Place place = in_code_of(scope);
  place.mode = &mode;
  const Survey* survey = scope.workspace().survey;
  return survey != nullptr ? survey->in_code_of(mode, place, is_entry) : place;
}

Slice target_of(const ast::Expression& target, const Place& place) {
  const ast::Expression& whole =
      target.kind == ast::Expression::Kind::Index ? target.operands.front() : target;
  if (whole.kind != ast::Expression::Kind::Name)
    reject(target.span, "expected a variable, or an element of one");
  if (const Local* local = find_local(whole.span.text(), place)) {
    if (!local->variables) reject(whole.span, "the index of a loop cannot be set");
    return slice_of(target, local->term.type, *local->variables, place);
  }
  const Store& store = place.scope->store(whole.span);
  require_writable(store, whole.span, *place.scope);
  if (store.kind() == VariableKind::OutPort)
    reject(whole.span, fmt::format("'{}' is a port", whole.span.text()),
           fmt::format("write `send {}(...);`", whole.span.text()));
  return slice_of(target, store.type, store.variables, place);
}

void assign(const Slice& target, const Term& value, const Span& span, const Place& place) {
  ir::ExprPool& pool = place.pool();
  std::vector<ExprId> values = convert(pool, value, target.type).values;
  Slice slice = target;
  place.workspace().count_statements(static_cast<double>(values.size()), span);
  const auto set_aside = [&](ExprId& id, const ir::Range& range, const std::string& name) {
    const ir::VarId kept = place.workspace().add_scratch(pool[id].type, range);
    place.model().variables[index(kept)].name = name;
    place.draws->push_back({ir::Assignment{kept, id, span}});
    id = place.model().read(kept);
  };
  // Evaluate elements into scratch variables first where needed. Otherwise an earlier write could change the
  // value of a later element, or remain in the state after a later element faults.
  if (values.size() > 1) {
    const ir::Variable first = place.model()[target.array.first];
    const bool reads_itself = std::ranges::any_of(pool.variables_read(values), [&](ir::VarId id) {
      return id >= target.array.first && id < target.array[target.array.size];
    });
    for (ExprId& id : values) {
      const ir::Range range = pool[id].range;
      if (range.may_fail || !first.range.contains(range) || (reads_itself && !pool.constant_value(id)))
        set_aside(id, first.range, first.name.substr(0, first.name.find('[')));
    }
    if (!pool.constant_value(slice.offset)) set_aside(slice.offset, pool[slice.offset].range, {});
  }
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    const ir::Element element = slice(pool, i);
    if (const auto known = pool.constant_value(element.place)) {
      place.draws->push_back({ir::Assignment{element.array[*known], values[i], span}});
    } else {
      place.draws->push_back({ir::ElementAssignment{element, values[i], span}});
    }
  }
}

void unroll(const Statement& loop, const Place& place, const std::function<void(const Place&)>& body) {
  const auto first = static_cast<std::int64_t>(evaluate(loop.expressions[0], int_type, place));
  const auto last = static_cast<std::int64_t>(evaluate(loop.expressions[1], int_type, place));
  place.workspace().count_statements(static_cast<double>(std::max<std::int64_t>(last - first + 1, 0)),
                                     loop.span);
  for (std::int64_t i = first; i <= last; ++i) {
    const Local index{loop.name.text(),
                      {int_type, {place.pool().constant(ir::Type::Int, static_cast<double>(i))}},
                      {},
                      place.locals};
    Place inside = place;
    inside.locals = &index;
    inside.is_expanded = true;
    body(inside);
  }
}

ir::Block StatementLowering::lower_block(const ast::Block& block, Place place) {
  ir::Block lowered;
  place.draws = &lowered;
  std::deque<Local> locals;
  for (const Statement& statement : block) {
    const bool went_well = scope_.workspace().errors.attempt([&] {
      if (statement.kind == Kind::Let) {
        place.locals = &locals.emplace_back(lower_let(statement, place));
      } else {
        lower_statement(statement, place);
      }
    });
    if (!went_well && statement.kind == Kind::Let) break;  // Every use of the name would be another error.
  }
  return lowered;
}

void StatementLowering::lower_statement(const Statement& statement, const Place& place) {
  ir::Block& out = *place.draws;
  switch (statement.kind) {
    case Kind::Assign: lower_assignment(statement, place); return;
    case Kind::Send: lower_send(statement, place); return;
    case Kind::Group: append(out, lower_block(statement.blocks.front(), place)); return;
    case Kind::If: append(out, lower_branches(statement, 0, place)); return;
    case Kind::For:
      unroll(statement, place,
             [&](const Place& inside) { append(out, lower_block(statement.blocks.front(), inside)); });
      return;
    case Kind::Call:
      out.push_back({ir::Call{procedure_of(scope_.module(statement.name), statement.name, place)}});
      if (survey_ != nullptr) survey_->note_call(scope_.module(statement.name), statement.name, place);
      return;
    case Kind::Assert: {
      const ExprId condition =
          lower_condition(statement.expressions.front(), place.probing_at_most(Probing::Off));
      out.push_back({ir::Check{condition, "this assertion does not hold", {}, statement.span}});
      return;
    }
    case Kind::Let:
    case Kind::Equation: break;
  }
  unreachable();
}

Local StatementLowering::lower_let(const Statement& let, const Place& place) {
  const Term value = lower_value(let.expressions.front(), place);
  Type type = value.type;
  if (type.is_real()) type.base = Type::Base::Double;
  scope_.workspace().reserve_variables(type.size(), let.name);
  ir::Variable variable = helper_variable(ir::Role::Scratch, type.in_ir(), type.range());
  variable.name = let.name.text();
  const ir::Array variables =
      type.is_array() ? model_.add_array(variable, type.size()) : ir::Array{model_.add(variable), 1};
  assign({type, variables, model_.expressions.constant(ir::Type::Int, 0)}, value, let.span, place);
  Local local{let.name.text(), {type}, variables, place.locals};
  for (std::uint32_t i = 0; i < variables.size; ++i) local.term.values.push_back(model_.read(variables[i]));
  return local;
}

void StatementLowering::lower_assignment(const Statement& assignment, const Place& place) {
  ir::ExprPool& pool = model_.expressions;
  const Slice target = target_of(assignment.expressions.front(), place);
  Term value;
  if (!scope_.workspace().errors.attempt(
          [&] { value = lower_value(assignment.expressions.back(), place); })) {
    if (survey_ == nullptr) return;
    // When instrumenting, replace the invalid expression by an unknown value, so that lint can continue.
    const ir::Variable like = model_[target.array.first];
    value = {
        target.type.scalar(),
        {model_.read(model_.add(helper_variable(ir::Role::Hidden, like.type, like.range)))}};
  }
  if (survey_ != nullptr) {
    if (assignment.name.text() != "=")
      survey_->note_target(Access::Read, assignment.expressions.front(), place);
    survey_->note_target(Access::Write, assignment.expressions.front(), place);
  }
  if (const std::string_view op = assignment.name.text(); op != "=") {
    const Term old{target.type, {model_.read(target(pool, 0))}, assignment.expressions.front().span};
    const Span written = value.span;
    value = apply_infix(pool, op.substr(0, 1), old, value);
    value.span = written;
  }
  assign(target, value, assignment.span, place);
}

ir::Block StatementLowering::lower_branches(const Statement& conditional, std::size_t first, Place place) {
  if (first == conditional.blocks.size()) return {};
  if (first == conditional.expressions.size()) return lower_block(conditional.blocks[first], place);
  const syntax::Nesting nesting(scope_.workspace().branch_depth, conditional.expressions[first].span,
                                max_branch_depth);
  ir::Block lowered;
  place.draws = &lowered;
  ir::If branch{.span = conditional.expressions[first].span};
  const bool has_else = first + 1 < conditional.blocks.size();
  scope_.workspace().errors.attempt([&] {
    branch.condition = lower_decision(conditional.expressions[first], DecisionKind::Branch, place, has_else);
  });
  const std::optional<ir::Value> settled = model_.expressions.constant_value(branch.condition);
  const bool is_switched_off = place.is_switched_off;
  place.is_expanded = place.is_expanded || settled;
  place.is_switched_off = is_switched_off || settled == 0;
  branch.then = lower_block(conditional.blocks[first], place);
  place.is_switched_off = is_switched_off || settled == 1;
  branch.otherwise = lower_branches(conditional, first + 1, place);
  lowered.push_back({std::move(branch)});
  return lowered;
}

void StatementLowering::lower_send(const Statement& send, const Place& place) {
  const Store& port = scope_.store(send.name);
  if (port.kind() != VariableKind::OutPort)
    reject(send.name, fmt::format("'{}' is not an out port", send.name.text()));
  require_writable(port, send.name, scope_);
  assign({port.type, port.variables, model_.expressions.constant(ir::Type::Int, 0)},
         lower_value(send.expressions.front(), place), send.span, place);
  if (survey_ != nullptr) survey_->note(Access::Write, port, send.name, place);
  place.draws->push_back({ir::Assignment{*port.present, model_.expressions.boolean(true)}});
}

ir::ProcedureId StatementLowering::procedure_of(const ast::Module& module, const Span& call,
                                                const Place& place) {
  std::vector<Version>& versions = versions_[&module];
  auto version = std::ranges::find_if(versions, [&](const Version& v) {
    return !v.reliance.on_call && (!v.reliance.on_mode || v.mode == place.mode) &&
           (!v.reliance.on_period || v.period == place.period);
  });
  if (version == versions.end()) {
    if (under_way_.size() >= max_call_depth)
      reject(call, fmt::format("calls are nested deeper than the limit of {}", max_call_depth));
    if (!under_way_.insert(&module).second)
      reject(call, fmt::format("the module '{}' calls itself", module.name.text()));
    const Version made = lower_module(module, place);
    under_way_.erase(&module);
    version = versions.insert(versions.end(), made);
  }
  if (place.reliance != nullptr) {
    place.reliance->on_mode = place.reliance->on_mode || version->reliance.on_mode;
    place.reliance->on_period = place.reliance->on_period || version->reliance.on_period;
    place.reliance->on_call = place.reliance->on_call || version->reliance.on_call;
  }
  return version->procedure;
}

StatementLowering::Version StatementLowering::lower_module(const ast::Module& module, Place place) {
  Diagnostics& errors = scope_.workspace().errors;
  for (const std::vector<Span>* names : {&module.inputs, &module.outputs}) {
    for (const Span& name : *names) {
      if (scope_.find(name.text()) == nullptr) errors.attempt([&] { scope_.reject_unknown(name, {}); });
    }
  }
  if (survey_ != nullptr) place = survey_->in_code_of(module, place);
  Version version{{}, place.mode, place.period};
  ir::Block body;
  place.locals = nullptr;
  place.is_expanded = false;
  place.is_in_module = true;
  place.reliance = &version.reliance;
  place.draws = &body;
  ir::If run{model_.expressions.boolean(true)};
  if (module.precondition)
    errors.attempt([&] {
      run = {lower_decision(*module.precondition, DecisionKind::Precondition, place),
             {},
             {},
             module.precondition->span};
    });
  run.then = lower_block(module.body, place);
  body.push_back({std::move(run)});
  version.procedure = model_.add(
      ir::Procedure{scope_.prefix() + std::string(module.name.text()), std::move(body), module.name});
  if (survey_ != nullptr) survey_->note_procedure(module, scope_, version.procedure);
  return version;
}

void StatementLowering::try_out_the_rest(const Place& trial) {
  for (const ast::Module& module : scope_.syntax().modules) {
    if (!versions_.contains(&module)) procedure_of(module, module.name, trial);
  }
}

}  // namespace assay::requirements
