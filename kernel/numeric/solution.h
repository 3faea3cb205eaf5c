#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/numeric/algorithms/bounds.h"

namespace assay::numeric {

/// How much of the model the bounds come from. Files store the numeric values.
enum class Exploration : std::uint8_t {
  Complete,
  BreadthFirst,  ///< The states nearest to the start. The bounds allow for anything beyond them.
  Guided,        ///< The states that guided runs have met, likewise.
};

/// What a `print` filter lists of one state.
struct StateValue {
  std::string state;
  Bounds value;
};

/// What the numerical engine has found out about one query. It all holds with certainty.
struct Solution {
  Bounds bounds{-infinity,
                infinity};    ///< True is 1 and false is 0. For a threshold, they bound the quantity.
  bool is_boolean = false;    ///< The query has a threshold, or is true or false.
  std::optional<bool> holds;  ///< The verdict on a threshold, or the value of a Boolean.
  /// The bounds are as close as the goal asks, or as rounding allows. Otherwise `obstacle` says why not,
  /// unless the engine is still at work.
  bool is_final = false;
  bool is_out_of_work = false;  ///< The obstacle is the limit of work, so a higher one may help.
  std::string obstacle;         ///< For example, "its states do not fit in the memory".
  std::string error;            ///< A rendered diagnostic about the model or the query, or empty.
  Exploration exploration = Exploration::Complete;
  std::uint64_t states = 0, transitions = 0;
  bool has_faults = false;  ///< Some runs of a script end in a fault.
  std::vector<std::string> warnings;
  std::vector<StateValue> listing;
  std::string scheduler;  ///< A table as in scheduler_table.h, or empty if none has been extracted.
  std::string
      scheduler_warning;  ///< Says why that table is missing or falls short of the bounds, if it does.
};

}  // namespace assay::numeric
