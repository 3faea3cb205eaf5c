#pragma once

#include "kernel/ir/program.h"
#include "kernel/simulation/jit/control_word.h"

/// Plans the stepping method `chain`. Each SIMD *lane* holds one run. A *location* is a valuation of the
/// model's control variables, such as program counters (control_word.h). A *move* is a command, or a choice
/// or synchronisation of other moves. A *link* is the compiled code for one location, and a *pass* goes
/// through all links once. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// A profile-guided layout that specialises a DTMC's code by control location, in the order of its control
/// flow. Each link makes a step in the lanes that are at one location, where most guards are known to be
/// false. So a lane can make several steps in one pass. A lane that is at no link's location steps by the
/// general code. Every chain gives correct results; the choice affects only speed.
struct LocationChain {
  struct Link {
    Location location;
    /// The link runs once in this many passes, and lanes wait for it. The period is a power of two.
    unsigned period;
    bool is_rare;  ///< Even with that period, the link usually finds no lane.
  };

  ControlWord control;
  std::vector<Link> links;
  // Estimates, in vector instructions.
  double cost_per_step = 0, code_size = 0;
};

/// Plans a chain from the profile of a few runs. Returns nothing if it would not be faster.
std::optional<LocationChain> plan_chain(const ir::Program& program, unsigned width);

}  // namespace assay::jit
