#pragma once

#include "kernel/statespace/ltl/property_automaton.h"
#include "kernel/statespace/successors/successor_enumerator.h"

/// Generates the product of a model and a property automaton on the fly.
namespace assay::statespace {

/// Steps a NextStateGenerator and a PropertyAutomaton together, on one thread. The key of a product node is
/// the packed model state, followed by the automaton's state.
class ProductGenerator {
 public:
  struct ProductStep {
    NodeId source;  ///< It is `no_node` for an initial state.
    const SuccessorEnumerator::Successor& successor;
    const AutomatonTransition& transition;
  };

  ProductGenerator(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                   const StateStorage& storage)
      : storage_(storage),
        enumerator_(generator),
        automaton_(automaton, generator.letter_packing().size()),
        key_(generator.state_packing().size() + 1) {}

  void begin_initial(const std::vector<ir::Value>& fixed_values);
  void begin(std::vector<NodeId> sources);
  bool is_done() const { return enumerator_.is_done(); }

  /// Visits the next few steps, at most one for each SIMD lane.
  template <class Visit>
  void advance(const Visit& visit) {
    enumerator_.advance([&](const SuccessorEnumerator::Successor& successor) {
      visit(ProductStep{sources_[successor.source], successor,
                        automaton_.transition_for(automaton_states_[successor.source], successor.letter)});
    });
  }
  // These two functions are valid only while the step is being visited.
  ir::DrawValues choices(const ProductStep& step) const { return enumerator_.choices(step.successor); }
  PackedWords key_of(const ProductStep& step, const BuchiEdge& edge) {
    for (std::size_t i = 0; i + 1 < key_.size(); ++i) key_[i] = step.successor.state[i];
    key_.back() = edge.target;
    return key_;
  }

  /// Returns the choices of each step on the path from an initial state to the node. The search does not
  /// store choices, so each step is generated again.
  std::vector<ir::DrawValues> reconstruct_choices(NodeId node, const std::vector<ir::Value>& fixed_values);
  /// Returns the choices of a step from `source` to the edge's target that postpones no more than the edge
  /// does.
  ir::DrawValues reconstruct_choices(NodeId source, const BuchiEdge& edge);

 private:
  ir::DrawValues find_step(const BuchiEdge& wanted);

  const StateStorage& storage_;
  SuccessorEnumerator enumerator_;
  AutomatonTransitionCache automaton_;
  std::vector<NodeId> sources_, automaton_states_;
  std::vector<PackedWord> key_;
};

}  // namespace assay::statespace
