#include "kernel/frontends/req/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/spelling.h"

namespace assay::req {
namespace {

constexpr double max_variables = 250'000;
constexpr std::size_t max_instances = 10'000;
constexpr int max_instance_depth = 100;
constexpr std::size_t max_statements = 200'000;

template <class Map, class Value>
void declare_once(Map& map, const Span& name, Value value, std::string_view what) {
  if (!map.emplace(name.text(), std::move(value)).second)
    reject(name, fmt::format("there is already {} '{}'", what, name.text()));
}

}  // namespace

void LoweringWorkspace::check_variable_limit(double count, const Span& where) const {
  if (static_cast<double>(model.variables.size()) + count <= max_variables) return;
  reject(where,
         fmt::format("with this, the model has more than the limit of {} values to keep", max_variables));
}

void LoweringWorkspace::count_statements(double count, const Span& where) {
  if (static_cast<double>(statements) + count > max_statements) {
    errors.attempt([&] {
      reject(where,
             fmt::format(
                 "with its loops and arrays written out, the model has more than the limit of {} statements",
                 max_statements));
    });
    errors.throw_if_any();
  }
  statements += static_cast<std::size_t>(count);
}

ir::VarId LoweringWorkspace::add_scratch(ir::Type type, const ir::Range& range) {
  return model.add(make_unnamed_variable(ir::Role::Scratch, type, range));
}

ir::ExprId LoweringWorkspace::unknown_condition() {
  return model.read(model.add(make_unnamed_variable(ir::Role::Hidden, ir::Type::Bool, {0, 1})));
}

InstanceScope::InstanceScope(LoweringWorkspace& workspace)
    : workspace_(workspace), syntax_(workspace.specification.top) {
  for (const ast::Enum& written : workspace.specification.enums)
    workspace.errors.attempt([&] { declare(written); });
  for (const ast::Component& component : workspace.specification.components)
    workspace.errors.attempt([&] { declare_once(components_, component.name, &component, "a component"); });
  declare_all();
}

InstanceScope::InstanceScope(InstanceScope& parent, const ast::Instance& declaration,
                             const ast::Component& component)
    : workspace_(parent.workspace_),
      syntax_(component),
      parent_(&parent),
      declaration_(&declaration),
      prefix_(fmt::format("{}{}.", parent.prefix_, declaration.name.text())) {
  declare_all();
  workspace_.errors.attempt([&] { bind_arguments(); });
}

void InstanceScope::declare_all() {
  const auto for_each = [&](const auto& items, const auto& declare_one) {
    for (const auto& item : items) workspace_.errors.attempt([&] { declare_one(item); });
  };
  for_each(syntax_.constants, [&](const ast::Constant& c) { declare(c.name, ConstantSymbol{&c, this}); });
  for_each(syntax_.variables, [&](const ast::Variable& v) {
    declare(v.name, VariableSymbol{&v, this});
    variables_.push_back(&std::get<VariableSymbol>(symbols_.find(v.name.text())->second));
  });
  for_each(syntax_.labels, [&](const ast::Definition& l) { declare(l.name, LabelSymbol{&l, this}); });
  for_each(syntax_.functions,
           [&](const ast::Function& f) { declare_once(functions_, f.name, &f, "a function"); });
  for_each(syntax_.modules, [&](const ast::Module& m) { declare_once(modules_, m.name, &m, "a module"); });
  for_each(syntax_.instances, [&](const ast::Instance& i) { add_instance(i); });
}

void InstanceScope::declare(const Span& name, ReqSymbol symbol) {
  declare_once(symbols_, name, std::move(symbol), "something named");
}

void InstanceScope::declare(const ast::Enum& written) {
  auto names = std::make_shared<std::vector<std::string>>();
  declare_once(enumerations_, written.name, EnumType{std::string(written.name.text()), names}, "an enum");
  const EnumType* enumeration = &enumerations_.at(written.name.text());
  for (const Span& name : written.enumerators) {
    const EnumeratorSymbol enumerator{enumeration, static_cast<std::uint32_t>(names->size())};
    if (!symbols_.emplace(fmt::format("{}.{}", enumeration->name, name.text()), enumerator).second)
      reject(name, fmt::format("this enum already has a value '{}'", name.text()));
    const auto [entry, is_new] = symbols_.emplace(name.text(), enumerator);
    if (!is_new) std::get<EnumeratorSymbol>(entry->second).conflicting_enum = enumeration;
    names->emplace_back(name.text());
  }
}

void InstanceScope::add_instance(const ast::Instance& instance) {
  const auto& components = top().components_;
  const std::string_view name = instance.component.text();
  if (!components.contains(name))
    reject(instance.component, fmt::format("unknown component '{}'", name),
           did_you_mean(name, keys_of(components)));
  const ast::Component& component = *components.at(name);
  int depth = 0;
  for (const InstanceScope* outer = this; outer != nullptr; outer = outer->parent_) {
    if (++depth > max_instance_depth)
      reject(instance.name,
             fmt::format("instances are nested deeper than the limit of {}", max_instance_depth));
    if (&outer->syntax_ == &component)
      reject(instance.component, fmt::format("the component '{}' contains itself", name));
  }
  if (++workspace_.instances > max_instances) {
    workspace_.errors.attempt(
        [&] { reject(instance.name, fmt::format("a model may have at most {} instances", max_instances)); });
    workspace_.errors.throw_if_any();
  }
  declare_once(instances_, instance.name, &children_.emplace_back(*this, instance, component), "an instance");
}

void InstanceScope::bind_arguments() {
  for (const auto& [name, value] : declaration_->arguments) {
    const auto entry = symbols_.find(name.text());
    auto* constant = entry == symbols_.end() ? nullptr : std::get_if<ConstantSymbol>(&entry->second);
    if (constant == nullptr) {
      reject(name, fmt::format("'{}' has no constant '{}'", syntax_.name.text(), name.text()),
             did_you_mean(name.text(), keys_of(symbols_)));
    }
    if (constant->argument != nullptr) reject(name, fmt::format("'{}' is set twice", name.text()));
    constant->argument = &value;
  }
}

void InstanceScope::for_each_instance(const std::function<void(InstanceScope&)>& visit) {
  visit(*this);
  for (InstanceScope& child : children_) child.for_each_instance(visit);
}

InstanceScope& InstanceScope::isolate(const std::string& name) {
  std::vector<InstanceScope*> found;
  std::vector<std::string> known = keys_of(components_);
  for_each_instance([&](InstanceScope& inner) {
    if (&inner == this) return;
    known.push_back(inner.prefix_.substr(0, inner.prefix_.size() - 1));
    if (known.back() == name || inner.syntax_.name.text() == name) found.push_back(&inner);
  });
  if (found.empty() && components_.contains(name)) {
    const ast::Component& component = *components_.at(name);
    found.push_back(&children_.emplace_back(
        *this, synthetic_instance_.emplace(ast::Instance{component.name, component.name}), component));
  }
  if (found.empty())
    reject(fmt::format("there is no component or instance '{}'", name), did_you_mean(name, known));
  if (found.size() > 1)
    reject(fmt::format("the component '{}' has several instances", name),
           fmt::format("name one, such as {}", found[0]->prefix_.substr(0, found[0]->prefix_.size() - 1)));
  const std::size_t outside = found[0]->prefix_.size();
  found[0]->for_each_instance([&](InstanceScope& inner) { inner.prefix_.erase(0, outside); });
  return *found[0];
}

std::pair<InstanceScope*, std::string_view> InstanceScope::descend(std::string_view name) {
  for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    if (const auto child = instances_.find(name.substr(0, dot)); child != instances_.end())
      return {child->second, name.substr(dot + 1)};
  }
  return {};
}

ReqSymbol* InstanceScope::find_inside(std::string_view name) {
  if (const auto own = symbols_.find(name); own != symbols_.end()) return &own->second;
  const auto [child, rest] = descend(name);
  return child != nullptr ? child->find_inside(rest) : nullptr;
}

ReqSymbol* InstanceScope::find(std::string_view name) {
  if (ReqSymbol* symbol = find_inside(name)) return symbol;
  const auto outer = top().symbols_.find(name);
  const bool is_visible =
      outer != top().symbols_.end() && (std::holds_alternative<ConstantSymbol>(outer->second) ||
                                        std::holds_alternative<EnumeratorSymbol>(outer->second));
  return is_visible ? &outer->second : nullptr;
}

void InstanceScope::list_names(std::vector<std::string>& names, std::size_t prefix_size) {
  for_each_instance([&](InstanceScope& inner) {
    for (const auto& [name, symbol] : inner.symbols_)
      names.push_back(inner.prefix_.substr(prefix_size) + name);
  });
}

void InstanceScope::reject_unknown(const Span& name, std::vector<std::string> extra_suggestions) {
  const std::string_view text = name.text();
  if (top().find_inside(text) != nullptr)
    reject(name, fmt::format("a component cannot see '{}' of the top level", text),
           "pass it in through a port");
  list_names(extra_suggestions, prefix_.size());
  std::ranges::copy(keys_of(top().symbols_), std::back_inserter(extra_suggestions));
  std::string hint = did_you_mean(text, extra_suggestions);
  if (modes_ && std::ranges::any_of(modes_->all(),
                                    [&](const ModeNode* mode) { return mode->syntax->name.text() == text; }))
    hint = fmt::format("for the mode, write active({})", text);
  reject(name, fmt::format("unknown name '{}'", text), hint);
}

VariableSymbol& InstanceScope::variable(const Span& name) {
  ReqSymbol* symbol = find(name.text());
  if (symbol == nullptr) reject_unknown(name, {});
  if (!std::holds_alternative<VariableSymbol>(*symbol))
    reject(name, fmt::format("'{}' is no variable, input or port", name.text()));
  std::get<VariableSymbol>(*symbol).require_declared();
  return std::get<VariableSymbol>(*symbol);
}

std::pair<const ast::Function*, InstanceScope*> InstanceScope::find_function(std::string_view name) {
  for (InstanceScope* scope : {this, &top()}) {
    if (scope->functions_.contains(name)) return {scope->functions_.at(name), scope};
  }
  return {};
}

std::vector<std::string> InstanceScope::function_names() {
  std::vector<std::string> names = keys_of(functions_);
  std::ranges::copy(keys_of(top().functions_), std::back_inserter(names));
  return names;
}

const ast::Module& InstanceScope::module(const Span& name) const {
  if (modules_.contains(name.text())) return *modules_.at(name.text());
  reject(name, fmt::format("unknown module '{}'", name.text()), did_you_mean(name.text(), keys_of(modules_)));
}

void InstanceScope::build_mode_tree() {
  // The variable is named "mode", unless the user has declared that name.
  modes_.emplace(syntax_.modes, model(), prefix_ + (symbols_.contains("mode") ? "#mode" : "mode"),
                 workspace_.errors);
}

std::pair<ModeTree*, ModeNode*> InstanceScope::mode(const Span& name, const ModeNode* from) {
  for (std::pair<InstanceScope*, std::string_view> at{this, name.text()}; at.first != nullptr;
       at = at.first->descend(at.second)) {
    ModeTree& tree = at.first->modes();
    if (ModeNode* found = tree.find(at.second, name, at.first == this ? from : nullptr))
      return {&tree, found};
  }
  std::vector<std::string> known;
  std::string elsewhere;
  for_each_instance([&](InstanceScope& inner) {
    for (const ModeNode* mode : inner.modes().all()) {
      known.push_back(fmt::format("{}{}", inner.prefix_.substr(prefix_.size()), mode->syntax->name.text()));
      if (mode->syntax->name.text() == name.text())
        elsewhere = fmt::format("did you mean '{}'?", known.back());
    }
  });
  reject(name, fmt::format("unknown mode '{}'", name.text()),
         elsewhere.empty() ? did_you_mean(name.text(), known) : elsewhere);
}

}  // namespace assay::req
