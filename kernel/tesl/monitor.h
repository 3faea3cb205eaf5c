#pragma once

#include "kernel/tesl/frontier.h"
#include "kernel/tesl/observations.h"

namespace assay::tesl {

struct Watch {
  std::uint64_t instants = 0;  ///< That some run agrees with.
  std::optional<Conflict> violation;
  bool is_certain = true;
  bool is_cut_short = false;  ///< It was interrupted, or the memory is spent.
};

/// Follows the observations under all constraints of the script, and none of its directives. It keeps only
/// the present states in memory; the observations go to a temporary file, from which a violation is
/// explained.
Watch monitor(const Script& script, ObservationReader& observations, std::uint64_t memory,
              const std::function<bool()>& is_interrupted);

}  // namespace assay::tesl
