#include "kernel/statespace/ltl/trace_inclusion.h"

#include <algorithm>

#include "kernel/statespace/ltl/set_interner.h"
#include "kernel/statespace/successors/successor_enumerator.h"

namespace assay::statespace {
namespace {

/// Determinises the abstract model by the subset construction. A state of this automaton is the set of states
/// that the model can be in after the letters so far. It accepts when that set is empty.
class SubsetAutomaton final : public PropertyAutomaton {
 public:
  SubsetAutomaton(const NextStateGenerator& generator, const logic::SearchBudget& budget,
                  BoundedMemoryResource& memory)
      : PropertyAutomaton(generator.letter_packing().size(), memory),
        budget_(budget),
        enumerator_(generator),
        states_(generator.state_packing().size(), memory),
        letters_(generator.letter_packing().size(), memory),
        successors_(&memory),
        subsets_(memory) {
    subsets_.intern(std::vector{no_node});
  }

 private:
  struct LabelledSuccessor {
    NodeId letter;
    NodeId target;  // It is `no_node` for a fault.

    auto operator<=>(const LabelledSuccessor&) const = default;
  };

  /// Returns the sorted successors of the state. The successors of `no_node` are the initial states.
  const std::pmr::vector<LabelledSuccessor>& successors_of(NodeId state) {
    const auto [entry, is_new] = successors_.try_emplace(state);
    std::pmr::vector<LabelledSuccessor>& successors = entry->second;
    if (!is_new) return successors;
    if (state == no_node) {
      enumerator_.begin_initial({});
    } else {
      enumerator_.begin_one(states_.key(state).data());
    }
    while (!enumerator_.is_done() && !budget_.is_cancelled()) {
      enumerator_.advance([&](const SuccessorEnumerator::Successor& to) {
        successors.push_back({letters_.insert(to.letter, hash_of(to.letter), no_node),
                              to.is_fault ? no_node : states_.insert(to.state, hash_of(to.state), no_node)});
      });
    }
    std::ranges::sort(successors);
    successors.erase(std::ranges::unique(successors).begin(), successors.end());
    successors.shrink_to_fit();
    return successors;
  }

  void compute_transition(NodeId automaton_state, PackedWords letter,
                          AutomatonTransition& transition) override {
    const NodeId wanted = letters_.insert(letter, hash_of(letter), no_node);
    std::vector<NodeId> targets;
    for (const NodeId state : subsets_[automaton_state]) {
      for (const LabelledSuccessor& successor :
           std::ranges::equal_range(successors_of(state), wanted, {}, &LabelledSuccessor::letter))
        targets.push_back(successor.target);
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    transition.accepts = transition.accepts_at_fault = targets.empty();
    transition.edges.push_back({subsets_.intern(targets)});
  }

  const logic::SearchBudget& budget_;
  SuccessorEnumerator enumerator_;
  StateStorage states_, letters_;
  std::pmr::map<NodeId, std::pmr::vector<LabelledSuccessor>> successors_;
  SetInterner<NodeId> subsets_;
};

}  // namespace

logic::SearchResult search_trace_inclusion(const NextStateGenerator& concrete,
                                           const NextStateGenerator& abstract,
                                           const ExplorationContext& context) try {
  BoundedMemoryResource memory(context.budget.memory);
  SubsetAutomaton automaton(abstract, context.budget, memory);
  return search(concrete, automaton, LassoDetection::Off, context, memory);
} catch (const std::bad_alloc&) {
  return out_of_memory_alone(context);
}

}  // namespace assay::statespace
