#pragma once

#include "kernel/tesl/run.h"

namespace assay::tesl {

struct CtlResult {
  std::optional<bool> holds;
  std::optional<Run> run;  ///< That refutes it, as far as one run can. It has no tags.
  std::optional<std::size_t> loop_start;
  std::uint64_t states = 0;
  bool is_vacuous = false;  ///< No run goes on for ever.

  std::string_view verdict() const {
    if (!holds) return "unknown";
    return *holds ? "holds" : "violated";
  }
};

/// At a root before instant 1, at which no clock ticks.
///
/// The graph of merged states may be infinite. Where its search is cut off, it goes on into that of the
/// constraints that keep no dates or counts. Those edges may exist, and the others must. A formula is judged
/// once with all doubt against it and once with all in its favour.
CtlResult check_ctl(const Script& script, const std::vector<Enactment>& constraints,
                    const CtlFormula& formula);

}  // namespace assay::tesl
