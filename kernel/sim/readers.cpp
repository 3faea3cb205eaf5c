#include "kernel/sim/readers.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/confinement.h"
#include "kernel/ir/range_test.h"

namespace assay::sim {
namespace {

/// With fewer values, evaluating all commands is as fast as looking them up.
constexpr std::size_t fewest_values_of_a_counter = 4;
/// Limits the mean distance between the values that guards require, because the index is a dense table.
constexpr double widest_mean_gap_of_a_counter = 1000;

using Pins = std::vector<std::pair<ir::VarId, std::int32_t>>;

/// Returns the variables that the guard fixes to one value, with these values. A guard that may fail must be
/// evaluated in every state, so the result for it is empty.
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

/// Returns an entry for each variable on which the command's weight depends.
std::map<ir::VarId, Readers::Interest> interests_of(const ir::Model& model, Readers::Reader reader,
                                                    const ir::Command& command) {
  const ir::ExprPool& pool = model.expressions;
  std::map<ir::VarId, Readers::Interest> interests;
  std::vector<ir::ExprId> others;
  for (const ir::ExprId conjunct : conjuncts_of(pool, command.guard)) {
    const std::optional<ir::RangeTest> test = as_range_test(model, conjunct);
    if (!test || pool[command.guard].range.may_fail) {
      others.push_back(conjunct);
      continue;
    }
    auto& [low, high] =
        interests.try_emplace(test->variable, Readers::Interest{reader, {INT32_MIN, INT32_MAX}})
            .first->second.tested;
    low = std::max(low, static_cast<std::int32_t>(test->range.low));
    high = std::min(high, static_cast<std::int32_t>(test->range.high));
  }
  if (model.time == ir::Time::Continuous)
    std::ranges::transform(command.branches, std::back_inserter(others), &ir::Branch::weight);
  for (const ir::VarId id : pool.variables_read(others)) interests[id] = {reader};
  return interests;
}

}  // namespace

Readers::Counter::Counter(ir::VarId id, ir::Value least, const std::vector<std::vector<Reader>>& by_value)
    : variable(id), lowest(least) {
  for (const std::vector<Reader>& list : by_value) {
    readers.insert(readers.end(), list.begin(), list.end());
    starts.push_back(static_cast<std::uint32_t>(readers.size()));
  }
}

Readers::Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands)
    : calm_(model.variables.size()) {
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
    return span_of(pin.first) <= widest_mean_gap_of_a_counter * static_cast<double>(count) ? count : 0;
  };

  using Table = std::vector<std::vector<std::uint32_t>>;
  std::vector<std::vector<Interest>> always(model.variables.size() + 1);
  // For each program counter: its commands by value, and all variables that they read.
  std::map<ir::VarId, std::pair<Table, std::set<ir::VarId>>> dispatched;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const auto& [reader, command] = commands[i];
    const auto pin = std::ranges::max_element(pins[i], {}, variety);
    const std::map<ir::VarId, Interest> interests = interests_of(model, reader, *command);
    if (pin == pins[i].end() || variety(*pin) < fewest_values_of_a_counter) {
      for (const auto& [id, interest] : interests) always[index(id)].push_back(interest);
      continue;
    }
    auto& [by_value, all_read] = dispatched[pin->first];
    by_value.resize(static_cast<std::size_t>(span_of(pin->first)));
    by_value[static_cast<std::size_t>(std::int64_t{pin->second} - *values[pin->first].begin())].push_back(
        reader);
    for (const auto& [id, interest] : interests) all_read.insert(id);
  }
  Table counters(always.size());
  for (const auto& [variable, dispatch] : dispatched) {
    for (const ir::VarId id : dispatch.second)
      counters[index(id)].push_back(static_cast<std::uint32_t>(counters_.size()));
    counters_.emplace_back(variable, *values[variable].begin(), dispatch.first);
  }
  for (std::size_t i = 0; i < always.size(); ++i) {
    entries_.push_back({i < model.variables.size() ? model.variables[i].initial : 0,
                        static_cast<std::uint32_t>(interests_.size()),
                        static_cast<std::uint32_t>(counters_of_entries_.size())});
    interests_.insert(interests_.end(), always[i].begin(), always[i].end());
    counters_of_entries_.insert(counters_of_entries_.end(), counters[i].begin(), counters[i].end());
  }
}

}  // namespace assay::sim
