#pragma once

#include "kernel/testgen/rig.h"

namespace assay::testgen {

struct Performance {
  Case test;            ///< The run, as far as the chart has got.
  std::string trouble;  ///< Empty if it has got to its end.
};

/// Plays the environment's side of the chart to the model: each of its messages as early as the chart allows,
/// and held until the next. Other inputs keep their initial values, and the model's own draws follow the
/// seed.
Performance play(const Rig& rig, const Anatomy::Scenario& scenario, std::uint64_t seed);

}  // namespace assay::testgen
