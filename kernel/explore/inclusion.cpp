#include "kernel/explore/inclusion.h"

#include <algorithm>

#include "kernel/explore/numbering.h"
#include "kernel/explore/stepper.h"

namespace assay::explore {
namespace {

/// Determinises the abstract model by the subset construction. A state of this automaton is the set of states
/// that the model can be in after the letters so far. It accepts when that set is empty.
class SubsetGuide final : public Guide {
 public:
  SubsetGuide(const Machine& machine, const logic::Budget& budget, Meter& meter)
      : Guide(machine.letter().size(), meter),
        budget_(budget),
        stepper_(machine),
        states_(machine.state().size(), meter),
        letters_(machine.letter().size(), meter),
        moves_(&meter),
        phases_(meter) {
    phases_.number_of(std::vector{no_node});
  }

 private:
  struct Move {
    NodeId letter;
    NodeId target;  // It is `no_node` for a fault.

    auto operator<=>(const Move&) const = default;
  };

  /// Returns the sorted successors of the state. The successors of `no_node` are the initial states.
  const std::pmr::vector<Move>& moves_of(NodeId state) {
    const auto [entry, is_new] = moves_.try_emplace(state);
    std::pmr::vector<Move>& moves = entry->second;
    if (!is_new) return moves;
    if (state == no_node) {
      stepper_.begin_at_start({});
    } else {
      stepper_.begin({states_.key(state).data()});
    }
    while (!stepper_.is_done() && !budget_.is_cancelled()) {
      stepper_.advance([&](const Stepper::Successor& to) {
        moves.push_back({letters_.insert(to.letter, hash_of(to.letter), no_node),
                         to.is_fault ? no_node : states_.insert(to.state, hash_of(to.state), no_node)});
      });
    }
    std::ranges::sort(moves);
    moves.erase(std::ranges::unique(moves).begin(), moves.end());
    moves.shrink_to_fit();
    return moves;
  }

  void react(NodeId phase, Words letter, Reaction& reaction) override {
    const NodeId wanted = letters_.insert(letter, hash_of(letter), no_node);
    std::vector<NodeId> targets;
    for (const NodeId state : phases_[phase]) {
      for (const Move& move : std::ranges::equal_range(moves_of(state), wanted, {}, &Move::letter))
        targets.push_back(move.target);
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    reaction.is_met = reaction.is_met_at_fault = targets.empty();
    reaction.edges.push_back({phases_.number_of(targets)});
  }

  const logic::Budget& budget_;
  Stepper stepper_;
  Store states_, letters_;
  std::pmr::map<NodeId, std::pmr::vector<Move>> moves_;
  Numbering<NodeId> phases_;
};

}  // namespace

logic::Finding search_beyond(const Machine& concrete, const Machine& abstract,
                             const Expedition& expedition) try {
  Meter meter(expedition.budget.memory);
  SubsetGuide guide(abstract, expedition.budget, meter);
  return search(concrete, guide, Loops::Ignored, expedition, meter);
} catch (const std::bad_alloc&) {
  return {.limit = logic::Limit::Memory};
}

}  // namespace assay::explore
