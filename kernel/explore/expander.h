#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/stepper.h"

/// Generates the product of a model and a property automaton on the fly.
namespace assay::explore {

/// Steps a NextStateGenerator and a PropertyAutomaton together, on one thread. The key of a product node is
/// the packed model state, followed by the automaton's state.
class Expander {
 public:
  struct Step {
    NodeId source;  ///< It is `no_node` for an initial state.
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

  /// Visits the next few steps, at most one for each SIMD lane.
  template <class Visit>
  void advance(const Visit& visit) {
    stepper_.advance([&](const Stepper::Successor& successor) {
      visit(Step{sources_[successor.source], successor,
                 guide_.answer(phases_[successor.source], successor.letter)});
    });
  }
  // These two functions are valid only while the step is being visited.
  ir::Choices choices(const Step& step) const { return stepper_.choices(step.successor); }
  Words key_of(const Step& step, const Edge& edge) {
    for (std::size_t i = 0; i + 1 < key_.size(); ++i) key_[i] = step.successor.state[i];
    key_.back() = edge.target;
    return key_;
  }

  /// Returns the choices of each step on the path from an initial state to the node. The search does not
  /// store choices, so each step is generated again.
  std::vector<ir::Choices> retrace(NodeId node, const std::vector<ir::Value>& pins);
  /// Returns the choices of a step from `source` to the edge's target that postpones no more than the edge
  /// does.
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
