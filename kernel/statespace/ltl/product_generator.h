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
    /// The key of the node that the step starts from. It is null for an initial state.
    const PackedWord* source;
    const SuccessorEnumerator::Successor& successor;
    const AutomatonTransition& transition;
  };

  ProductGenerator(const NextStateGenerator& generator, PropertyAutomaton& automaton)
      : enumerator_(generator),
        automaton_(automaton, generator.letter_packing().size()),
        state_size_(generator.state_packing().size()) {}

  /// Starts to enumerate the initial states. `fixed_values` has the initial values of the variables that the
  /// generator was told to fix. Initial states with other values are skipped.
  void begin_initial(const std::vector<ir::Value>& fixed_values) { enumerator_.begin_initial(fixed_values); }
  /// Starts to enumerate the steps from some nodes. Each is given by `record_size` words that begin with its
  /// key. The words must stay in place until the enumeration is done.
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
  /// Returns the results of the random draws that make this step. Call it only while the step is being
  /// visited.
  ir::DrawValues choices(const ProductStep& step) const { return enumerator_.choices(step.successor); }

  /// Continues the enumeration up to the first step that leads to the node with this key, and that postpones
  /// no eventuality outside `may_postpone`. A step *postpones* an eventuality, such as `F p`, if it leaves p
  /// to a later step. Returns the results of its draws.
  std::optional<ir::DrawValues> find_step(PackedWords key, logic::AcceptanceSet may_postpone);

 private:
  SuccessorEnumerator enumerator_;
  AutomatonTransitionCache automaton_;
  std::size_t state_size_;
};

}  // namespace assay::statespace
