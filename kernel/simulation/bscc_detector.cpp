#include "kernel/simulation/bscc_detector.h"

#include <algorithm>
#include <string_view>

namespace assay::simulation {
namespace {

/// Transitions have a budget too, because synchronisation can give one state too many of them to list.
constexpr std::size_t transitions_per_state = 32;

}  // namespace

/// The states found so far, numbered from 0 in the order of discovery.
struct BsccDetector::ReachableGraph {
  StateMap<std::uint32_t> numbers;
  std::vector<const ir::State*> states;
  std::vector<std::vector<std::uint32_t>> predecessors;
  std::size_t transitions = 0;
  std::vector<bool> occurrence_results;

  std::uint32_t add(ir::State state) {
    const auto [entry, is_new] =
        numbers.try_emplace(std::move(state), static_cast<std::uint32_t>(states.size()));
    if (is_new) {
      states.push_back(&entry->first);
      predecessors.emplace_back();
    }
    return entry->second;
  }

  /// Every state is reachable from state 0. So the graph is strongly connected if a backward search from
  /// state 0 finds every state.
  bool is_strongly_connected() const {
    std::vector<std::uint32_t> reached{0};
    std::vector<bool> seen(states.size());
    seen[0] = true;
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const std::uint32_t before : predecessors[reached[i]]) {
        if (!seen[before]) reached.push_back(before);
        seen[before] = true;
      }
    }
    return reached.size() == states.size();
  }
};

std::size_t BsccDetector::StateHash::operator()(const ir::State& state) const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(state.data()), state.size() * sizeof(ir::Value)});
}

BsccDetector::BsccDetector(const ir::Model& model, const ir::BsccRule& rule, std::size_t max_states)
    : model_(model),
      rule_(rule),
      max_states_(max_states),
      transients_(model.variables_of(ir::Role::Transient)),
      transitions_(model) {}

ir::State BsccDetector::without_transients(ir::StateView state) const {
  ir::State stripped(state.begin(), state.end());
  for (const ir::VarId id : transients_) stripped[index(id)] = model_[id].initial;
  return stripped;
}

StateClass BsccDetector::cached_class(ir::StateView state) const {
  if (cache_.empty()) return StateClass::Unknown;
  const auto found = cache_.find(without_transients(state));
  return found == cache_.end() ? StateClass::Unknown : found->second.state_class;
}

const std::vector<bool>& BsccDetector::occurrence_results(ir::StateView state) const {
  return *cache_.at(without_transients(state)).occurrence_results;
}

BsccDetector::Classification BsccDetector::classify(ir::StateView state, std::size_t budget) {
  if (const StateClass state_class = cached_class(state); state_class != StateClass::Unknown)
    return {state_class, 0};
  ReachableGraph graph;
  graph.add(without_transients(state));
  graph.occurrence_results.resize(rule_.occurrences.size());
  StateClass state_class = StateClass::MayEscape;
  try {
    state_class = explore(graph, std::min(budget, max_states_));
  } catch (const RunError&) {
    state_class = StateClass::MayEscape;
  }
  if (state_class == StateClass::Unknown && budget >= max_states_) state_class = StateClass::MayEscape;

  if (cache_.size() > max_states_) cache_.clear();
  if (state_class == StateClass::InBscc) {
    const auto occurrence_results = std::make_shared<const std::vector<bool>>(graph.occurrence_results);
    for (const ir::State* member : graph.states) cache_[*member] = {state_class, occurrence_results};
  } else if (state_class != StateClass::Unknown) {
    cache_[*graph.states.front()] = {state_class};
  }
  return {state_class, graph.states.size()};
}

StateClass BsccDetector::explore(ReachableGraph& graph, std::size_t budget) {
  for (std::uint32_t next = 0; next < graph.states.size(); ++next) {
    const ir::State& state = *graph.states[next];
    if (cached_class(state) == StateClass::MayEscape || evaluate_at(model_, rule_.escape, state, {}) != 0)
      return StateClass::MayEscape;
    for (std::size_t i = 0; i < graph.occurrence_results.size(); ++i) {
      if (evaluate_at(model_, rule_.occurrences[i].condition, state, {}) != 0)
        graph.occurrence_results[i] = true;
    }
    transitions_.enter_state(state);
    const bool within_budget = transitions_.for_each_successor([&](ir::StateView successor, double) {
      const std::uint32_t number = graph.add(without_transients(successor));
      graph.predecessors[number].push_back(next);
      return graph.states.size() <= budget && ++graph.transitions <= transitions_per_state * budget;
    });
    if (!within_budget) return StateClass::Unknown;
  }
  return graph.is_strongly_connected() ? StateClass::InBscc : StateClass::Prob0;
}

}  // namespace assay::simulation
