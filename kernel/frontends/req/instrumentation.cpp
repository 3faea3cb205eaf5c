#include "kernel/frontends/req/instrumentation.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::req {
namespace {

using Access = InstrumentedModel::Access;
using Owner = InstrumentedModel::Owner;

InstrumentedModel::Datum::Kind kind_of(const VariableSymbol& var) {
  using enum InstrumentedModel::Datum::Kind;
  switch (var.kind()) {
    case ast::Variable::Kind::Input: return Input;
    case ast::Variable::Kind::InPort: return InPort;
    case ast::Variable::Kind::OutPort: return OutPort;
    default: return Variable;
  }
}

}  // namespace

void Instrumentation::begin(InstanceScope& root) {
  root.for_each_instance([&](InstanceScope& scope) { add_instance(scope); });
}

void Instrumentation::add_instance(InstanceScope& scope) {
  const std::size_t instance = instances_[&scope] = instrumented_.instances.size();
  const std::string& prefix = scope.prefix();
  const auto named = [&](const Span& name) { return prefix + std::string(name.text()); };
  InstrumentedModel::Instance& added = instrumented_.instances.emplace_back();
  if (instance > 0)
    added = {.name = prefix.substr(0, prefix.size() - 1), .parent = instances_.at(scope.parent())};
  if (scope.declaration() != nullptr) {
    added.component = scope.syntax().name.text();
    added.span = scope.declaration()->name;
  }
  if (!scope.modes().all().empty()) added.mode = scope.modes().variable();

  for (const ast::Constant& constant : scope.syntax().constants)
    instrumented_.data.push_back({.kind = InstrumentedModel::Datum::Kind::Constant,
                                  .name = named(constant.name),
                                  .span = constant.name,
                                  .instance = instance,
                                  .is_referenced = true});
  for (const VariableSymbol* var : scope.variables()) {
    const ast::Variable& written = *var->syntax;
    data_[var] = instrumented_.data.size();
    instrumented_.data.push_back({kind_of(*var), named(written.name), written.name, instance, var->variables,
                                  var->present, written.value || written.is_nondeterministic});
  }
  for (const ModeNode* mode : scope.modes().all()) {
    modes_[mode] = instrumented_.modes.size();
    const bool is_inner = mode->parent->syntax != nullptr;
    instrumented_.modes.push_back({prefix + std::string(scope.modes().name_of(*mode)), mode->syntax->name,
                                   instance, is_inner ? std::optional(modes_.at(mode->parent)) : std::nullopt,
                                   mode->parent->initial == mode, mode->first_leaf, mode->last_leaf});
  }
  for (const ast::Module& module : scope.syntax().modules) {
    modules_[{&scope, &module}] = instrumented_.modules.size();
    instrumented_.modules.push_back({named(module.name), module.name, instance});
  }
}

void Instrumentation::finish(InstanceScope& root) {
  ir::Model& model = instrumented_.model;
  root.for_each_instance([&](InstanceScope& scope) {
    for (const ModeNode* mode : scope.modes().all()) {
      std::vector<ir::VarId> ages;
      ages.reserve(mode->age_counters.size());
      for (const auto& [limit, age] : mode->age_counters) ages.push_back(age);
      std::ranges::copy(counter_invariants(model, ages), std::back_inserter(instrumented_.invariants));
      for (const auto& [period, phase] : mode->phase_counters)
        name_variable(phase, instrumented_.modes[index_of(*mode)].name, "phase");
    }
  });
  std::ranges::copy(root.workspace().recorder.invariants(), std::back_inserter(instrumented_.invariants));
  name_hidden_variables_from(0, "", "hidden");
}

LoweringContext Instrumentation::context_for(const ModeNode& mode, LoweringContext context,
                                             bool is_entry) const {
  context.owner = {is_entry ? Owner::Kind::Entry : Owner::Kind::Mode, index_of(mode)};
  context.owner_name = instrumented_.name_of(*context.owner);
  return context;
}

LoweringContext Instrumentation::context_for(const ast::Module& module, LoweringContext context) {
  context.owner = {Owner::Kind::Module, modules_.at({context.scope, &module})};
  context.owner_name = instrumented_.name_of(*context.owner);
  context.is_disabled_by_constant = false;
  InstrumentedModel::Module& recorded = instrumented_.modules[context.owner->index];
  recorded.accesses.clear();  // Every specialisation of the module has the same accesses.
  recorded.declared_accesses.clear();
  for (const Access::Kind kind : {Access::Kind::Read, Access::Kind::Write}) {
    for (const Span& name : kind == Access::Kind::Read ? module.inputs : module.outputs) {
      const auto item = data_.find(std::get_if<VariableSymbol>(context.scope->find(name.text())));
      if (item != data_.end()) recorded.declared_accesses.push_back({kind, item->second, name});
    }
  }
  return context;
}

std::vector<Access>& Instrumentation::accesses_of(const Owner& owner) {
  if (owner.kind == Owner::Kind::Module) return instrumented_.modules[owner.index].accesses;
  InstrumentedModel::Mode& mode = instrumented_.modes[owner.index];
  return owner.kind == Owner::Kind::Entry ? mode.entry_accesses : mode.accesses;
}

void Instrumentation::record_access(Access::Kind kind, const VariableSymbol& var, const Span& name,
                                    const LoweringContext& context) {
  const auto item = data_.find(&var);
  if (item == data_.end()) return;
  instrumented_.data[item->second].is_referenced = true;
  if (context.owner)
    accesses_of(*context.owner)
        .push_back({context.is_inside_last ? Access::Kind::ReadPast : kind, item->second, name,
                    context.is_disabled_by_constant});
}

void Instrumentation::record_target_access(Access::Kind kind, const ast::Expression& target,
                                           const LoweringContext& context) {
  const Span& name = target.kind == ast::Expression::Kind::Index ? target.operands.front().span : target.span;
  if (find_local(name.text(), context) == nullptr)
    record_access(kind, context.scope->variable(name), name, context);
}

void Instrumentation::record_call(const ast::Module& module, const Span& name,
                                  const LoweringContext& context) {
  accesses_of(*context.owner)
      .push_back(
          {Access::Kind::Call, modules_.at({context.scope, &module}), name, context.is_disabled_by_constant});
}

void Instrumentation::record_connection(const VariableSymbol& from, const VariableSymbol& to) {
  instrumented_.connections.push_back({data_.at(&from), data_.at(&to)});
  // Passing a message on counts as a use. But an out port counts as used only if something sends on it.
  if (from.kind() != ast::Variable::Kind::OutPort) instrumented_.data[data_.at(&from)].is_referenced = true;
  if (to.kind() == ast::Variable::Kind::OutPort) instrumented_.data[data_.at(&to)].is_referenced = true;
}

void Instrumentation::record_procedure(const ast::Module& module, const InstanceScope& scope,
                                       ir::ProcedureId procedure) {
  std::optional<ir::ProcedureId>& recorded = instrumented_.modules[modules_.at({&scope, &module})].procedure;
  if (!recorded) recorded = procedure;
}

InstrumentedModel::Decision& Instrumentation::decision_at(const Owner& owner, const Span& span) {
  const auto [entry, is_new] = decisions_.try_emplace({owner, span.source.get(), span.begin, span.end},
                                                      instrumented_.decisions.size());
  if (is_new) instrumented_.decisions.push_back({.span = span, .owner = owner});
  return instrumented_.decisions[entry->second];
}

ir::ProbeCondition Instrumentation::add_probe(ir::ExprId condition, ir::Block& block) {
  const ir::SiteId site = instrumented_.add_site();
  block.push_back({ir::Probe{site, {condition}}});
  return {site, condition};
}

void Instrumentation::name_variable(ir::VarId id, std::string_view owner, std::string_view word) {
  std::string name = fmt::format("{}#{}", owner, word);
  if (const int count = ++name_counts_[name]; count > 1) name += std::to_string(count);
  instrumented_.model.variables[index(id)].name = std::move(name);
}

void Instrumentation::name_hidden_variables_from(std::size_t first, std::string_view owner,
                                                 std::string_view word) {
  const std::vector<ir::Variable>& variables = instrumented_.model.variables;
  for (std::size_t i = first; i < variables.size(); ++i) {
    if (variables[i].role == ir::Role::Hidden && variables[i].name.empty())
      name_variable(static_cast<ir::VarId>(i), owner, word);
  }
}

}  // namespace assay::req
