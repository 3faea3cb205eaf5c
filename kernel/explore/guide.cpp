#include "kernel/explore/guide.h"

#include <algorithm>
#include <set>

namespace assay::explore {

const Reaction& Guide::answer(Words question) {
  const std::scoped_lock lock(mutex_);
  if (is_out_of_memory_) throw std::bad_alloc();
  is_out_of_memory_ = true;  // If this thread throws, the threads that wait must throw too.
  const NodeId number = questions_.insert(question, hash_of(question), no_node);
  if (number == reactions_.size()) {
    reactions_.push_back({std::pmr::vector<Edge>(&meter_)});
    react(question.back(), question.first(question.size() - 1), reactions_.back());
  }
  is_out_of_memory_ = false;
  return reactions_[number];
}

Graph Guide::graph() const {
  std::pmr::vector<std::pmr::set<Edge>> by_phase(1, &meter_);
  for (NodeId number = 0; number < questions_.size(); ++number) {
    const NodeId phase = questions_.key(number).back();
    for (const Edge& edge : reactions_[number].edges) {
      if (const NodeId last = std::max(phase, edge.target); last >= by_phase.size())
        by_phase.resize(last + 1);
      by_phase[phase].insert(edge);
    }
  }
  Graph graph(meter_);
  for (const std::pmr::set<Edge>& edges : by_phase) graph.add_node(std::vector(edges.begin(), edges.end()));
  return graph;
}

}  // namespace assay::explore
