#pragma once

#include <string>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::methods {

/// What plain runs take for a choice to which the model gives no probabilities.
struct AssumedDistribution {
  std::string subject;       ///< Such as "input speed".
  std::string distribution;  ///< Such as "uniform over [0, 100]".

  bool operator==(const AssumedDistribution&) const = default;
};

/// In the order of the model, with one entry for all elements of an array. Without `spells_ranges`, they
/// also fit the model under other constants.
std::vector<AssumedDistribution> assumed_distributions(const ir::Model& model, bool spells_ranges);

}  // namespace assay::methods
