#include "kernel/statespace/ltl/product_generator.h"

namespace assay::statespace {

std::optional<ir::DrawValues> ProductGenerator::find_step(PackedWords key,
                                                          logic::AcceptanceSet may_postpone) {
  std::optional<ir::DrawValues> found;
  while (!found && !is_done()) {
    advance([&](const ProductStep& step) {
      if (step.successor.is_fault || !starts_with(key.data(), step.successor.state)) return;
      for (const auto& [target, postponed] : step.transition.edges) {
        if (target == key.back() && (postponed & ~may_postpone) == 0) found = choices(step);
      }
    });
  }
  return found;
}

}  // namespace assay::statespace
