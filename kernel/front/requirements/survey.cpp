#include "kernel/front/requirements/survey.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::requirements {
namespace {

using Access = Anatomy::Access;
using Owner = Anatomy::Owner;

Anatomy::Datum::Kind kind_of(const Store& store) {
  using enum Anatomy::Datum::Kind;
  switch (store.kind()) {
    case ast::Variable::Kind::Input: return Input;
    case ast::Variable::Kind::InPort: return InPort;
    case ast::Variable::Kind::OutPort: return OutPort;
    default: return Variable;
  }
}

}  // namespace

void Survey::begin(Scope& root) {
  root.for_each_instance([&](Scope& scope) { add_instance(scope); });
}

void Survey::add_instance(Scope& scope) {
  const std::size_t instance = instances_[&scope] = anatomy_.instances.size();
  const std::string& prefix = scope.prefix();
  const auto named = [&](const Span& name) { return prefix + std::string(name.text()); };
  Anatomy::Instance& added = anatomy_.instances.emplace_back();
  if (instance > 0)
    added = {.name = prefix.substr(0, prefix.size() - 1), .parent = instances_.at(scope.parent())};
  if (scope.declaration() != nullptr) {
    added.component = scope.syntax().name.text();
    added.span = scope.declaration()->name;
  }
  if (!scope.modes().all().empty()) added.mode = scope.modes().variable();

  for (const ast::Constant& constant : scope.syntax().constants)
    anatomy_.data.push_back({.kind = Anatomy::Datum::Kind::Constant,
                             .name = named(constant.name),
                             .span = constant.name,
                             .instance = instance,
                             .is_mentioned = true});
  for (const Store* store : scope.stores()) {
    const ast::Variable& written = *store->syntax;
    data_[store] = anatomy_.data.size();
    anatomy_.data.push_back({kind_of(*store), named(written.name), written.name, instance, store->variables,
                             store->present, written.value || written.is_free});
  }
  for (const Mode* mode : scope.modes().all()) {
    modes_[mode] = anatomy_.modes.size();
    const bool is_inner = mode->parent->syntax != nullptr;
    anatomy_.modes.push_back({prefix + std::string(scope.modes().name_of(*mode)), mode->syntax->name,
                              instance, is_inner ? std::optional(modes_.at(mode->parent)) : std::nullopt,
                              mode->parent->initial == mode, mode->first_leaf, mode->last_leaf});
  }
  for (const ast::Module& module : scope.syntax().modules) {
    modules_[{&scope, &module}] = anatomy_.modules.size();
    anatomy_.modules.push_back({named(module.name), module.name, instance});
  }
}

void Survey::finish(Scope& root) {
  ir::Model& model = anatomy_.model;
  root.for_each_instance([&](Scope& scope) {
    for (const Mode* mode : scope.modes().all()) {
      std::vector<ir::VarId> ages;
      ages.reserve(mode->ages.size());
      for (const auto& [most, age] : mode->ages) ages.push_back(age);
      std::ranges::copy(counters_agree(model, ages), std::back_inserter(anatomy_.facts));
      for (const auto& [period, phase] : mode->phases)
        christen(phase, anatomy_.modes[place_of(*mode)].name, "phase");
    }
  });
  std::ranges::copy(root.workspace().recorder.facts(), std::back_inserter(anatomy_.facts));
  christen_from(0, "", "hidden");
}

Place Survey::in_code_of(const Mode& mode, Place place, bool is_entry) const {
  place.owner = {is_entry ? Owner::Kind::Entry : Owner::Kind::Mode, place_of(mode)};
  place.owner_name = anatomy_.name_of(*place.owner);
  return place;
}

Place Survey::in_code_of(const ast::Module& module, Place place) {
  place.owner = {Owner::Kind::Module, modules_.at({place.scope, &module})};
  place.owner_name = anatomy_.name_of(*place.owner);
  place.is_switched_off = false;
  Anatomy::Module& noted = anatomy_.modules[place.owner->place];
  noted.accesses.clear();  // Every specialisation of the module has the same accesses.
  noted.listed.clear();
  for (const Access::Kind kind : {Access::Kind::Read, Access::Kind::Write}) {
    for (const Span& name : kind == Access::Kind::Read ? module.inputs : module.outputs) {
      const auto datum = data_.find(std::get_if<Store>(place.scope->find(name.text())));
      if (datum != data_.end()) noted.listed.push_back({kind, datum->second, name});
    }
  }
  return place;
}

std::vector<Access>& Survey::accesses_of(const Owner& owner) {
  if (owner.kind == Owner::Kind::Module) return anatomy_.modules[owner.place].accesses;
  Anatomy::Mode& mode = anatomy_.modes[owner.place];
  return owner.kind == Owner::Kind::Entry ? mode.on_entry : mode.accesses;
}

void Survey::note(Access::Kind kind, const Store& store, const Span& name, const Place& place) {
  const auto datum = data_.find(&store);
  if (datum == data_.end()) return;
  anatomy_.data[datum->second].is_mentioned = true;
  if (place.owner)
    accesses_of(*place.owner)
        .push_back(
            {place.is_recalled ? Access::Kind::Recall : kind, datum->second, name, place.is_switched_off});
}

void Survey::note_target(Access::Kind kind, const ast::Expression& target, const Place& place) {
  const Span& name = target.kind == ast::Expression::Kind::Index ? target.operands.front().span : target.span;
  if (find_local(name.text(), place) == nullptr) note(kind, place.scope->store(name), name, place);
}

void Survey::note_call(const ast::Module& module, const Span& name, const Place& place) {
  accesses_of(*place.owner)
      .push_back({Access::Kind::Call, modules_.at({place.scope, &module}), name, place.is_switched_off});
}

void Survey::note_connection(const Store& from, const Store& to) {
  anatomy_.connections.push_back({data_.at(&from), data_.at(&to)});
  if (from.kind() != ast::Variable::Kind::OutPort) anatomy_.data[data_.at(&from)].is_mentioned = true;
  if (to.kind() == ast::Variable::Kind::OutPort) anatomy_.data[data_.at(&to)].is_mentioned = true;
}

void Survey::note_procedure(const ast::Module& module, const Scope& scope, ir::ProcedureId procedure) {
  std::optional<ir::ProcedureId>& noted = anatomy_.modules[modules_.at({&scope, &module})].procedure;
  if (!noted) noted = procedure;
}

Anatomy::Decision& Survey::decision_at(const Owner& owner, const Span& span) {
  const auto [entry, is_new] =
      decisions_.try_emplace({owner, span.source.get(), span.begin, span.end}, anatomy_.decisions.size());
  if (is_new) anatomy_.decisions.push_back({.span = span, .owner = owner});
  return anatomy_.decisions[entry->second];
}

ir::Sight Survey::watch(ir::ExprId condition, ir::Block& block) {
  const ir::SiteId site = anatomy_.add_site();
  block.push_back({ir::Probe{site, {condition}}});
  return {site, condition};
}

void Survey::christen(ir::VarId id, std::string_view owner, std::string_view word) {
  std::string name = fmt::format("{}#{}", owner, word);
  if (const int count = ++namesakes_[name]; count > 1) name += std::to_string(count);
  anatomy_.model.variables[index(id)].name = std::move(name);
}

void Survey::christen_from(std::size_t first, std::string_view owner, std::string_view word) {
  const std::vector<ir::Variable>& variables = anatomy_.model.variables;
  for (std::size_t i = first; i < variables.size(); ++i) {
    if (variables[i].role == ir::Role::Hidden && variables[i].name.empty())
      christen(static_cast<ir::VarId>(i), owner, word);
  }
}

}  // namespace assay::requirements
