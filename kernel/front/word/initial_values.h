#pragma once

#include <algorithm>

#include "kernel/front/word/dictionary.h"
#include "kernel/front/word/evaluation.h"

/// Computes the ranges and the initial values of dictionary entries at translation time.
namespace assay::word {

struct Bounds {
  double low, high;

  double nearest_to(double value) const { return std::max(low, std::min(value, high)); }
};

/// Returns the range of the entry's type, narrowed by its minimum and maximum where those can be evaluated.
Bounds bounds_of(const Entry& entry, const Knowledge& known);

/// Returns the values in the initial state, for those entries where they can be evaluated.
Knowledge initial_values(const Dictionary& dictionary);

}  // namespace assay::word
