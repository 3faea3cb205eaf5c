#include "kernel/requirements/testgen/test_binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::testgen {
namespace {

using DataItem = InstrumentedModel::Datum;  // A variable, an input, a port or a constant.

/// The front end gives generated variables names with a '#'. One such as "Idle#choice" is the random draw
/// that says whether an enabled transition is taken in preference to later ones.
bool is_choice(const ir::Variable& variable) { return variable.name.find("#choice") != std::string::npos; }

}  // namespace

TestBinding::TestBinding(const InstrumentedModel& instrumented)
    : instrumented_(instrumented), is_observed_(instrumented.model.variables.size()) {
  for (std::uint32_t i = 0; i < is_observed_.size(); ++i) {
    const ir::Variable& variable = instrumented.model.variables[i];
    is_observed_[i] = variable.role == ir::Role::Declared;
    if (variable.role != ir::Role::Scratch || variable.name.find('#') != std::string::npos)
      by_name_.emplace(variable.name, ir::VarId{i});
    if (is_choice(variable)) default_draws_.emplace_back(ir::VarId{i}, 1);
    if (!variable.enumerators) continue;
    if (const auto [values, is_new] = enumerators_.try_emplace(variable.enumerators.get()); is_new) {
      for (std::size_t value = 0; value < variable.enumerators->size(); ++value)
        values->second.emplace((*variable.enumerators)[value], value);
    }
  }
  for (const DataItem& item : instrumented.data) {
    if (item.kind == DataItem::Kind::OutPort) is_observed_[index(*item.present)] = true;
  }
}

std::optional<ir::VarId> TestBinding::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() || name.empty() ? std::nullopt : std::optional(found->second);
}

NamedValues TestBinding::name_draws(const reachability::PartialAssignment& drawn) const {
  NamedValues values;
  for (const auto& [id, value] : drawn) {
    const ir::Variable& variable = instrumented_.model[id];
    if (!variable.name.empty() && (!is_choice(variable) || value == 0))
      values.push_back(to_named_value(id, value));
  }
  return values;
}

TestCase TestBinding::record(const reachability::InputSequence& run) const {
  const ir::Model& model = instrumented_.model;
  reachability::BlockRunner runner(model);

  TestCase recorded;
  // A step lists only the values that have changed. NaN differs from every value, so the first step lists
  // all.
  ir::State reported(model.variables.size(), std::numeric_limits<double>::quiet_NaN());
  for (const reachability::PartialAssignment& given : run) {
    const bool is_start = recorded.steps.empty();
    TestStep& step = recorded.steps.emplace_back();
    step.faults =
        runner.run(reachability::call_of(is_start ? model.script().start : model.script().step), given)
            .has_value();
    for (const DataItem& item : instrumented_.data) {
      if (is_start || item.variables.size == 0 || model[item.variables.first].role != ir::Role::Input)
        continue;
      for (std::uint32_t i = 0; i < item.variables.size && (!item.present || runner[*item.present] != 0); ++i)
        step.inputs.push_back(to_named_value(item.variables[i], runner[item.variables[i]]));
    }
    std::ranges::copy(name_draws(runner.drawn()), std::back_inserter(step.inputs));
    for (std::uint32_t i = 0; i < reported.size(); ++i) {
      if (is_observed_[i] && std::exchange(reported[i], runner.state()[i]) != runner.state()[i])
        step.expected.push_back(to_named_value(ir::VarId{i}, reported[i]));
    }
  }
  return recorded;
}

std::optional<ir::Value> TestBinding::read_value(std::string_view text, ir::VarId id) const {
  const ir::Variable& variable = instrumented_.model[id];
  if (variable.enumerators) {
    const std::map<std::string_view, ir::Value>& values = enumerators_.at(variable.enumerators.get());
    if (const auto named = values.find(text); named != values.end()) return named->second;
  }
  if (const std::string word = lower_case(text);
      variable.type == ir::Type::Bool && (word == "true" || word == "false"))
    return word == "true";
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  if (variable.type != ir::Type::Real)
    return number == std::floor(number) ? std::optional(number + 0.0) : std::nullopt;
  return variable.is_single_precision ? apply(ir::UnaryOp::ToSingle, ir::Type::Real, number) : number;
}

std::size_t find_instance(const InstrumentedModel& instrumented, const std::string& name) {
  std::vector<std::size_t> found;
  std::vector<std::string> known;
  for (std::size_t i = 0; i < instrumented.instances.size(); ++i) {
    const InstrumentedModel::Instance& instance = instrumented.instances[i];
    known.insert(known.end(), {instance.name, instance.component});
    if (instance.name == name || instance.component == name ||
        (i == 0 && instance.span.source && instance.span.text() == name))
      found.push_back(i);
  }
  if (found.empty())
    reject(fmt::format("there is no instance '{}', nor one of such a component", name),
           did_you_mean(name, known));
  if (found.size() > 1 && !name.empty())
    reject(fmt::format("the component '{}' has several instances", name),
           fmt::format("name one, such as {}", instrumented.instances[found[0]].name));
  return found.front();
}

}  // namespace assay::testgen
