#pragma once

#include <optional>

#include "kernel/numeric/algorithms/bellman_system.h"

namespace assay::numeric {

/// Solves the system by policy iteration, in which state elimination gives the value of each policy. A policy
/// picks one row for each state, so a system without choices needs a single elimination. The first policy is
/// the best one according to `estimates`. Returns nothing if it finds no bounds within that much work.
std::optional<Vector<Bounds>> solve_by_policy_iteration(const BellmanSystem& system,
                                                        std::span<const Bounds> estimates, Work max_work,
                                                        Budget& budget);

}  // namespace assay::numeric
