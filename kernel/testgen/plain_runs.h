#pragma once

#include "kernel/reach/search.h"

namespace assay::testgen {

/// A run that leaves every draw to chance, by its number among those of a seed.
struct PlainRun {
  std::uint64_t number;
  std::uint32_t steps;
};

/// Makes plain runs with the engines of `check`, for about that many steps in all, and returns the first in
/// which the condition comes to hold. It depends only on the seed. The terrain must have no leads.
std::optional<PlainRun> find_plain_run(const ir::Model& model, const reach::Terrain& terrain,
                                       ir::ExprId condition, std::uint64_t seed, double steps,
                                       const smt::Patience& patience);

}  // namespace assay::testgen
