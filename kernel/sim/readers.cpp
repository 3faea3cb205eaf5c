#include "kernel/sim/readers.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/confinement.h"

namespace assay::sim {
namespace {

/// With fewer, looking at all commands is as quick as looking them up.
constexpr std::size_t fewest_values_of_a_counter = 4;
/// In the mean, between those that guards ask for.
constexpr double widest_gap_of_a_counter = 1000;

using Pins = std::vector<std::pair<ir::VarId, std::int32_t>>;

/// The values that the guard asks for. One that may fail has to be looked at in every state, and so has none.
Pins pins_of(const ir::Model& model, ir::ExprId guard) {
  if (model.expressions[guard].range.may_fail) return {};
  ir::Confinement where(model);
  where.assume(guard);
  Pins pins;
  for (const auto& [variable, range] : where.bounds()) {
    if (range.is_point() && model[variable].type != ir::Type::Real)
      pins.emplace_back(variable, static_cast<std::int32_t>(range.low));
  }
  return pins;
}

std::vector<ir::VarId> variables_weighed(const ir::Model& model, const ir::Command& command) {
  std::vector<ir::ExprId> expressions{command.guard};
  if (model.time == ir::Time::Continuous)
    std::ranges::transform(command.branches, std::back_inserter(expressions), &ir::Branch::weight);
  return model.expressions.variables_read(expressions);
}

}  // namespace

Readers::Lists::Lists(const std::vector<std::vector<std::uint32_t>>& lists) {
  for (const std::vector<std::uint32_t>& list : lists) {
    items_.insert(items_.end(), list.begin(), list.end());
    starts_.push_back(static_cast<std::uint32_t>(items_.size()));
  }
}

Readers::Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands) {
  std::vector<Pins> pins;
  pins.reserve(commands.size());
  std::map<ir::VarId, std::set<std::int32_t>> values;
  for (const auto& [reader, command] : commands) {
    for (const auto& [variable, value] : pins.emplace_back(pins_of(model, command->guard)))
      values[variable].insert(value);
  }
  const auto span_of = [&](ir::VarId id) { return 1.0 + *values[id].rbegin() - *values[id].begin(); };
  const auto variety = [&](const Pins::value_type& pin) {
    const std::size_t count = values[pin.first].size();
    return span_of(pin.first) <= widest_gap_of_a_counter * static_cast<double>(count) ? count : 0;
  };

  using Table = std::vector<std::vector<std::uint32_t>>;
  Table always(model.variables.size());
  std::map<ir::VarId, std::pair<Table, std::set<ir::VarId>>>
      dispatched;  // With all that those commands read.
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const auto& [reader, command] = commands[i];
    const auto pin = std::ranges::max_element(pins[i], {}, variety);
    const std::vector<ir::VarId> read = variables_weighed(model, *command);
    if (pin == pins[i].end() || variety(*pin) < fewest_values_of_a_counter) {
      for (const ir::VarId id : read) always[index(id)].push_back(reader);
      continue;
    }
    auto& [by_value, all_read] = dispatched[pin->first];
    by_value.resize(static_cast<std::size_t>(span_of(pin->first)));
    by_value[static_cast<std::size_t>(std::int64_t{pin->second} - *values[pin->first].begin())].push_back(
        reader);
    all_read.insert(read.begin(), read.end());
  }
  Table counters(model.variables.size());
  for (const auto& [variable, dispatch] : dispatched) {
    for (const ir::VarId id : dispatch.second)
      counters[index(id)].push_back(static_cast<std::uint32_t>(counters_.size()));
    counters_.push_back({variable, static_cast<ir::Value>(*values[variable].begin()), Lists(dispatch.first)});
  }
  always_ = Lists(always);
  counters_by_variable_ = Lists(counters);
}

}  // namespace assay::sim
