#include "kernel/sim/readers.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/confinement.h"

namespace assay::sim {
namespace {

/// With fewer, looking at all commands is as quick as looking them up.
constexpr std::size_t fewest_values_of_a_counter = 4;

using Pins = std::vector<std::pair<ir::VarId, std::int32_t>>;

/// The values that the guard asks for. One that may fail has to be looked at in every state, and so has none.
Pins pins_of(const ir::Model& model, ir::ExprId guard) {
  if (model.expressions[guard].range.may_fail) return {};
  ir::Confinement where(model);
  where.assume(guard);
  Pins pins;
  for (const auto& [variable, range] : where.bounds()) {
    if (range.is_point()) pins.emplace_back(variable, static_cast<std::int32_t>(range.low));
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

Readers::Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands)
    : by_variable_(model.variables.size()) {
  std::vector<Pins> pins;
  pins.reserve(commands.size());
  std::map<ir::VarId, std::set<std::int32_t>> values;
  for (const auto& [reader, command] : commands) {
    for (const auto& [variable, value] : pins.emplace_back(pins_of(model, command->guard)))
      values[variable].insert(value);
  }
  const auto variety = [&](const Pins::value_type& pin) { return values[pin.first].size(); };

  std::map<std::pair<ir::VarId, ir::VarId>, std::size_t> places;  // Of the dispatches.
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const auto& [reader, command] = commands[i];
    const auto pin = std::ranges::max_element(pins[i], {}, variety);
    for (const ir::VarId read : variables_weighed(model, *command)) {
      OfVariable& readers = by_variable_[index(read)];
      if (pin == pins[i].end() || variety(*pin) < fewest_values_of_a_counter) {
        readers.always.push_back(reader);
        continue;
      }
      const auto [place, is_new] = places.try_emplace({read, pin->first}, readers.dispatches.size());
      if (is_new) readers.dispatches.push_back({pin->first});
      readers.dispatches[place->second].by_value[pin->second].push_back(reader);
    }
  }
}

}  // namespace assay::sim
