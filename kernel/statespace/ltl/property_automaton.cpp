#include "kernel/statespace/ltl/property_automaton.h"

#include <algorithm>
#include <set>

namespace assay::statespace {

const AutomatonTransition& PropertyAutomaton::transition_for(PackedWords key) {
  const std::scoped_lock lock(mutex_);
  if (is_out_of_memory_) throw std::bad_alloc();
  is_out_of_memory_ = true;  // If this thread throws, the threads that wait must throw too.
  const NodeId number = keys_.insert(key, hash_of(key), no_node);
  if (number == transitions_.size()) {
    transitions_.push_back({std::pmr::vector<BuchiEdge>(&memory_)});
    compute_transition(key.back(), key.first(key.size() - 1), transitions_.back());
  }
  is_out_of_memory_ = false;
  return transitions_[number];
}

NodeId PropertyAutomaton::export_transitions(NodeId first, WordBuffer& out) const {
  for (NodeId number = first; number < keys_.size(); ++number) {
    out.put_list(keys_.key(number));
    for (const BuchiEdge& edge : transitions_[number].edges) out.put(edge.target);
  }
  return keys_.size();
}

void PropertyAutomaton::import_transitions(WordView exported, std::vector<NodeId>& own_states) {
  if (own_states.empty()) own_states.push_back(0);
  std::vector<PackedWord> key;
  for (WordReader in(exported); !in.at_end();) {
    const PackedWords theirs = in.get_list();
    key.assign(theirs.begin(), theirs.end());
    key.back() = own_states.at(key.back());
    for (const BuchiEdge& edge : transition_for(key).edges) {
      const auto target = in.get<NodeId>();
      if (target >= own_states.size()) own_states.resize(target + 1);
      own_states[target] = edge.target;
    }
  }
}

BuchiGraph PropertyAutomaton::graph() const {
  std::pmr::vector<std::pmr::set<BuchiEdge>> by_state(1, &memory_);
  for (NodeId number = 0; number < keys_.size(); ++number) {
    const NodeId automaton_state = keys_.key(number).back();
    for (const BuchiEdge& edge : transitions_[number].edges) {
      if (const NodeId last = std::max(automaton_state, edge.target); last >= by_state.size())
        by_state.resize(last + 1);
      by_state[automaton_state].insert(edge);
    }
  }
  BuchiGraph graph(memory_);
  for (const std::pmr::set<BuchiEdge>& edges : by_state)
    graph.add_node(std::vector(edges.begin(), edges.end()));
  return graph;
}

}  // namespace assay::statespace
