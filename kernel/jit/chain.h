#pragma once

#include "kernel/ir/program.h"
#include "kernel/jit/control_word.h"

namespace assay::jit {

/// A layout of a DTMC's code in the order of its control flow. Each link makes a step in the lanes that are
/// at one location, where most guards are known to be false, so in one pass a lane makes several steps. A
/// lane that is at none of them makes a step by the general code. Any chain is right, and a good one is fast.
struct Chain {
  struct Link {
    Location location;
    /// Lanes wait for it, so that it is run only once in so many passes. A power of two.
    unsigned period;
    bool is_rare;  ///< Even then, it mostly finds no lane.
  };

  ControlWord control;
  std::vector<Link> links;
};

/// By watching a few runs. It has no links if none would pay.
Chain plan_chain(const ir::Program& program, unsigned width);

}  // namespace assay::jit
