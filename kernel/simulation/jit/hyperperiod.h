#pragma once

#include <numeric>

#include "kernel/ir/model.h"

namespace assay::jit {

/// Returns a small common multiple of the periods of a script's most frequent tasks. If new runs join a
/// vector only after a multiple of so many ticks, those tasks are due in all its lanes at once. The vector
/// can then skip them in the other ticks, where it would otherwise nearly always have some lane that needs
/// them.
inline unsigned hyperperiod_of(const ir::Script& script) {
  constexpr unsigned longest = 64;  // A lane waits for half of this, on average, before it gets a new run.
  unsigned hyperperiod = 1;
  for (const double period : script.task_periods) {
    if (period > longest) break;
    const unsigned longer = std::lcm(hyperperiod, static_cast<unsigned>(period));
    if (longer <= longest) hyperperiod = longer;
  }
  return hyperperiod;
}

}  // namespace assay::jit
