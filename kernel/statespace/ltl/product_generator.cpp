#include "kernel/statespace/ltl/product_generator.h"

#include <algorithm>

#include "kernel/support/errors.h"

namespace assay::statespace {

void ProductGenerator::begin_initial(const std::vector<ir::Value>& fixed_values) {
  sources_ = {no_node};
  automaton_states_ = {0};
  enumerator_.begin_initial(fixed_values);
}

void ProductGenerator::begin(std::vector<NodeId> sources) {
  sources_ = std::move(sources);
  automaton_states_.resize(sources_.size());
  std::vector<const PackedWord*> states(sources_.size());
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const PackedWords key = storage_.key(sources_[i]);
    states[i] = key.data();
    automaton_states_[i] = key.back();
  }
  enumerator_.begin(std::move(states));
}

std::vector<ir::DrawValues> ProductGenerator::reconstruct_choices(
    NodeId node, const std::vector<ir::Value>& fixed_values) {
  std::vector<ir::DrawValues> steps;
  for (; node != no_node; node = storage_.parent(node)) {
    if (storage_.parent(node) == no_node) {
      begin_initial(fixed_values);
    } else {
      begin({storage_.parent(node)});
    }
    steps.push_back(find_step({node, ~logic::AcceptanceSet{0}}));
  }
  std::ranges::reverse(steps);
  return steps;
}

ir::DrawValues ProductGenerator::reconstruct_choices(NodeId source, const BuchiEdge& edge) {
  begin({source});
  return find_step(edge);
}

ir::DrawValues ProductGenerator::find_step(const BuchiEdge& wanted) {
  std::optional<ir::DrawValues> found;
  while (!found) {
    ensure(!is_done(), "a step of a search cannot be made again");
    advance([&](const ProductStep& step) {
      for (const BuchiEdge& edge : step.transition.edges) {
        if (!step.successor.is_fault && (edge.postponed & ~wanted.postponed) == 0 &&
            starts_with(storage_.key(wanted.target).data(), key_of(step, edge)))
          found = choices(step);
      }
    });
  }
  return *found;
}

}  // namespace assay::statespace
