#pragma once

#include <string>
#include <vector>

#include "kernel/ir/model.h"

/// Lists the distributions that simulation assumes for a script's nondeterministic choices when no scheduler
/// resolves them, so that results can report these assumptions.
namespace assay::methods {

/// The distribution that simulation uses for a choice to which the model gives no probabilities.
struct AssumedDistribution {
  std::string subject;       ///< For example "input speed".
  std::string distribution;  ///< For example "uniform over [0, 100]".

  bool operator==(const AssumedDistribution&) const = default;
};

/// Returns the assumptions in model order, with one entry for all elements of an array. If `include_ranges`
/// is false, the text names no bounds, and so it also applies to other values of the model's constants.
std::vector<AssumedDistribution> assumed_distributions(const ir::Model& model, bool include_ranges);

}  // namespace assay::methods
