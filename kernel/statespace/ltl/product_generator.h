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
    const PackedWord* source;  ///< The record that it starts from. It is null for an initial state.
    const SuccessorEnumerator::Successor& successor;
    const AutomatonTransition& transition;
  };

  ProductGenerator(const NextStateGenerator& generator, PropertyAutomaton& automaton)
      : enumerator_(generator),
        automaton_(automaton, generator.letter_packing().size()),
        state_size_(generator.state_packing().size()) {}

  void begin_initial(const std::vector<ir::Value>& fixed_values) { enumerator_.begin_initial(fixed_values); }
  /// Each record begins with a key. They must not move in memory meanwhile.
  void begin(PackedWords records, std::size_t record_size) { enumerator_.begin(records, record_size); }
  bool is_done() const { return enumerator_.is_done(); }

  /// Visits the next few steps, at most one for each SIMD lane.
  template <class Visit>
  void advance(const Visit& visit) {
    enumerator_.advance([&](const SuccessorEnumerator::Successor& successor) {
      const NodeId automaton_state = successor.source != nullptr ? successor.source[state_size_] : 0;
      visit(ProductStep{successor.source, successor,
                        automaton_.transition_for(automaton_state, successor.letter)});
    });
  }
  /// It is valid only while the step is being visited.
  ir::DrawValues choices(const ProductStep& step) const { return enumerator_.choices(step.successor); }

  /// Goes on to the first step that leads to this key and postpones no more than is allowed, and returns its
  /// choices.
  std::optional<ir::DrawValues> find_step(PackedWords key, logic::AcceptanceSet may_postpone);

 private:
  SuccessorEnumerator enumerator_;
  AutomatonTransitionCache automaton_;
  std::size_t state_size_;
};

}  // namespace assay::statespace
