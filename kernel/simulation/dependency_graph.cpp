#include "kernel/simulation/dependency_graph.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/range_predicate.h"

namespace assay::simulation {
namespace {

/// With fewer values, evaluating all commands is as fast as looking them up.
constexpr std::size_t min_counter_values = 4;
/// Limits the mean distance between the values that guards require, because the index is a dense table.
constexpr double max_counter_mean_gap = 1000;

using RequiredValues = std::vector<std::pair<ir::VarId, std::int32_t>>;

/// Returns the variables that the guard fixes to one value, with these values. A guard that may fail must be
/// evaluated in every state, so the result for it is empty.
RequiredValues required_values(const ir::Model& model, ir::ExprId guard) {
  if (model.expressions[guard].range.may_fail) return {};
  ir::AbstractState guard_states(model);
  guard_states.assume(guard);
  RequiredValues required;
  for (const auto& [variable, range] : guard_states.bounds()) {
    if (range.is_point() && model[variable].type != ir::Type::Real)
      required.emplace_back(variable, static_cast<std::int32_t>(range.low));
  }
  return required;
}

/// Returns an entry for each variable on which the command's weight depends.
std::map<ir::VarId, DependencyGraph::CommandDependency> dependencies_of(
    const ir::Model& model, DependencyGraph::DependentId dependent, const ir::Command& command) {
  const ir::ExprPool& pool = model.expressions;
  std::map<ir::VarId, DependencyGraph::CommandDependency> dependencies;
  std::vector<ir::ExprId> others;
  for (const ir::ExprId conjunct : conjuncts_of(pool, command.guard)) {
    const std::optional<ir::RangePredicate> test = as_range_predicate(model, conjunct);
    if (!test || pool[command.guard].range.may_fail) {
      others.push_back(conjunct);
      continue;
    }
    auto& [low, high] =
        dependencies
            .try_emplace(test->variable,
                         DependencyGraph::CommandDependency{dependent, {INT32_MIN, INT32_MAX}})
            .first->second.tested_range;
    low = std::max(low, static_cast<std::int32_t>(test->range.low));
    high = std::min(high, static_cast<std::int32_t>(test->range.high));
  }
  if (model.time() == ir::Time::Continuous)
    std::ranges::transform(command.branches, std::back_inserter(others), &ir::Branch::weight);
  for (const ir::VarId id : pool.variables_read(others)) dependencies[id] = {dependent};
  return dependencies;
}

}  // namespace

DependencyGraph::ProgramCounterIndex::ProgramCounterIndex(
    ir::VarId id, ir::Value least, const std::vector<std::vector<DependentId>>& by_value)
    : variable(id), lowest(least) {
  for (const std::vector<DependentId>& list : by_value) {
    dependents.insert(dependents.end(), list.begin(), list.end());
    starts.push_back(static_cast<std::uint32_t>(dependents.size()));
  }
}

DependencyGraph::DependencyGraph(const ir::Model& model,
                                 const std::vector<std::pair<DependentId, const ir::Command*>>& commands)
    : irrelevant_values_(model.variables.size()) {
  std::vector<RequiredValues> required;
  required.reserve(commands.size());
  std::map<ir::VarId, std::set<std::int32_t>> values;
  for (const auto& [dependent, command] : commands) {
    for (const auto& [variable, value] : required.emplace_back(required_values(model, command->guard)))
      values[variable].insert(value);
  }
  const auto span_of = [&](ir::VarId id) { return 1.0 + *values[id].rbegin() - *values[id].begin(); };
  const auto distinct_values = [&](const RequiredValues::value_type& requirement) {
    const std::size_t count = values[requirement.first].size();
    return span_of(requirement.first) <= max_counter_mean_gap * static_cast<double>(count) ? count : 0;
  };

  using IndexLists = std::vector<std::vector<std::uint32_t>>;
  std::vector<std::vector<CommandDependency>> always(model.variables.size() + 1);
  // For each program counter: its commands by value, and all variables that they read.
  std::map<ir::VarId, std::pair<IndexLists, std::set<ir::VarId>>> dispatched;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const auto& [dependent, command] = commands[i];
    const auto requirement = std::ranges::max_element(required[i], {}, distinct_values);
    const std::map<ir::VarId, CommandDependency> dependencies = dependencies_of(model, dependent, *command);
    if (requirement == required[i].end() || distinct_values(*requirement) < min_counter_values) {
      for (const auto& [id, dependency] : dependencies) always[index(id)].push_back(dependency);
      continue;
    }
    auto& [by_value, all_read] = dispatched[requirement->first];
    by_value.resize(static_cast<std::size_t>(span_of(requirement->first)));
    by_value[static_cast<std::size_t>(std::int64_t{requirement->second} -
                                      *values[requirement->first].begin())]
        .push_back(dependent);
    for (const auto& [id, dependency] : dependencies) all_read.insert(id);
  }
  IndexLists counters(always.size());
  for (const auto& [variable, dispatch] : dispatched) {
    for (const ir::VarId id : dispatch.second)
      counters[index(id)].push_back(static_cast<std::uint32_t>(counters_.size()));
    counters_.emplace_back(variable, *values[variable].begin(), dispatch.first);
  }
  for (std::size_t i = 0; i < always.size(); ++i) {
    entries_.push_back({i < model.variables.size() ? model.variables[i].initial : 0,
                        static_cast<std::uint32_t>(dependencies_.size()),
                        static_cast<std::uint32_t>(counters_of_entries_.size())});
    dependencies_.insert(dependencies_.end(), always[i].begin(), always[i].end());
    counters_of_entries_.insert(counters_of_entries_.end(), counters[i].begin(), counters[i].end());
  }
}

}  // namespace assay::simulation
