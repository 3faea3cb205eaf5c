#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/stepper.h"

namespace assay::explore {

/// Steps a machine and a guide together, on one thread. The key of a node is a state and then a phase.
class Expander {
 public:
  struct Step {
    NodeId source;  ///< `no_node` for an initial state.
    const Stepper::Successor& successor;
    const Reaction& reaction;
  };

  Expander(const Machine& machine, Guide& guide, const Store& store)
      : store_(store),
        stepper_(machine),
        guide_(guide, machine.letter().size()),
        key_(machine.state().size() + 1) {}

  void begin_at_start(const std::vector<ir::Value>& pins);
  void begin(std::vector<NodeId> sources);
  bool is_done() const { return stepper_.is_done(); }

  /// Visits some more steps.
  template <class Visit>
  void advance(const Visit& visit) {
    stepper_.advance([&](const Stepper::Successor& successor) {
      visit(Step{sources_[successor.source], successor,
                 guide_.answer(phases_[successor.source], successor.letter)});
    });
  }
  // For a step that is being visited.
  ir::Choices choices(const Step& step) const { return stepper_.choices(step.successor); }
  Words key_of(const Step& step, const Edge& edge) {
    for (std::size_t i = 0; i + 1 < key_.size(); ++i) key_[i] = step.successor.state[i];
    key_.back() = edge.target;
    return key_;
  }

  /// The choices of each step on the way to the node, which are not stored but found again.
  std::vector<ir::Choices> retrace(NodeId node, const std::vector<ir::Value>& pins);
  /// Those of a step to the edge's target that puts off no more than it does.
  ir::Choices retrace(NodeId source, const Edge& edge);

 private:
  ir::Choices find_step(const Edge& wanted);

  const Store& store_;
  Stepper stepper_;
  GuideCache guide_;
  std::vector<NodeId> sources_, phases_;
  std::vector<Word> key_;
};

}  // namespace assay::explore
