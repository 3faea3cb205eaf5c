#include "kernel/sim/trap_finder.h"

#include <algorithm>
#include <string_view>

namespace assay::sim {
namespace {

/// Transitions have a budget too, because synchronisation can give one state too many of them to list.
constexpr std::size_t transitions_per_state = 32;

}  // namespace

/// The states found so far, numbered from 0 in the order of discovery.
struct TrapFinder::Graph {
  StateMap<std::uint32_t> numbers;
  std::vector<const ir::State*> states;
  std::vector<std::vector<std::uint32_t>> predecessors;
  std::size_t transitions = 0;
  std::vector<bool> answers;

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
  bool all_lead_to_first() const {
    std::vector<std::uint32_t> leading{0};
    std::vector<bool> seen(states.size());
    seen[0] = true;
    for (std::size_t i = 0; i < leading.size(); ++i) {
      for (const std::uint32_t before : predecessors[leading[i]]) {
        if (!seen[before]) leading.push_back(before);
        seen[before] = true;
      }
    }
    return leading.size() == states.size();
  }
};

std::size_t TrapFinder::Hash::operator()(const ir::State& state) const {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(state.data()), state.size() * sizeof(ir::Value)});
}

TrapFinder::TrapFinder(const ir::Model& model, const ir::TrapRule& rule, std::size_t max_states)
    : model_(model),
      rule_(rule),
      max_states_(max_states),
      transients_(model.variables_of(ir::Role::Transient)),
      transitions_(model) {}

ir::State TrapFinder::essence_of(ir::StateView state) const {
  ir::State essence(state.begin(), state.end());
  for (const ir::VarId id : transients_) essence[index(id)] = model_[id].initial;
  return essence;
}

Prospect TrapFinder::recall(ir::StateView state) const {
  if (known_.empty()) return Prospect::Unknown;
  const auto found = known_.find(essence_of(state));
  return found == known_.end() ? Prospect::Unknown : found->second.prospect;
}

const std::vector<bool>& TrapFinder::answers(ir::StateView state) const {
  return *known_.at(essence_of(state)).answers;
}

TrapFinder::Finding TrapFinder::search(ir::StateView state, std::size_t budget) {
  if (const Prospect prospect = recall(state); prospect != Prospect::Unknown) return {prospect, 0};
  Graph graph;
  graph.add(essence_of(state));
  graph.answers.resize(rule_.sightings.size());
  Prospect prospect = Prospect::Open;
  try {
    prospect = explore(graph, std::min(budget, max_states_));
  } catch (const RunError&) {
    prospect = Prospect::Open;
  }
  if (prospect == Prospect::Unknown && budget >= max_states_) prospect = Prospect::Open;

  if (known_.size() > max_states_) known_.clear();
  if (prospect == Prospect::Trapped) {
    const auto answers = std::make_shared<const std::vector<bool>>(graph.answers);
    for (const ir::State* member : graph.states) known_[*member] = {prospect, answers};
  } else if (prospect != Prospect::Unknown) {
    known_[*graph.states.front()] = {prospect};
  }
  return {prospect, graph.states.size()};
}

Prospect TrapFinder::explore(Graph& graph, std::size_t budget) {
  for (std::uint32_t next = 0; next < graph.states.size(); ++next) {
    const ir::State& state = *graph.states[next];
    if (recall(state) == Prospect::Open || evaluate_at(model_, rule_.escape, state, {}) != 0)
      return Prospect::Open;
    for (std::size_t i = 0; i < graph.answers.size(); ++i) {
      if (evaluate_at(model_, rule_.sightings[i].condition, state, {}) != 0) graph.answers[i] = true;
    }
    transitions_.enter(state);
    const bool within_budget = transitions_.for_each_successor([&](ir::StateView successor, double) {
      const std::uint32_t number = graph.add(essence_of(successor));
      graph.predecessors[number].push_back(next);
      return graph.states.size() <= budget && ++graph.transitions <= transitions_per_state * budget;
    });
    if (!within_budget) return Prospect::Unknown;
  }
  return graph.all_lead_to_first() ? Prospect::Trapped : Prospect::Hopeless;
}

}  // namespace assay::sim
