#pragma once

#include <algorithm>

#include "kernel/frontends/word/constant_folding.h"
#include "kernel/frontends/word/dictionary.h"

/// Computes the ranges and the initial values of the entries of the data dictionary (the document's table of
/// variables), at translation time. They are needed to infer the initial mode, and to correct values that do
/// not fit.
namespace assay::word {

struct EntryBounds {
  double low, high;

  double clamp(double value) const { return std::max(low, std::min(value, high)); }
};

/// Returns the range of the entry's type, narrowed by its minimum and maximum where those can be evaluated.
EntryBounds bounds_of(const DictionaryEntry& entry, const KnownValues& known);

/// Returns the values in the initial state, for those entries where they can be evaluated.
KnownValues initial_values(const DataDictionary& dictionary);

}  // namespace assay::word
