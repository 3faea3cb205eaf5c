#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

/// Lint: finds likely defects in a model without a property to check, by static checks and by reachability
/// queries.
namespace assay::review {

using front::Anatomy;

inline constexpr std::string_view error = "error", warning = "warning", note = "note";

struct Finding {
  std::string_view kind, severity;
  std::vector<std::string> subjects;  ///< A finding about a mode names the mode first.
  Span span;
  std::string message, hint;
  reach::Settings witness;
  std::optional<std::string> waiver;  ///< The reason that the waiver gives, if it is waived.
  bool is_waivable = true;
};

using Findings = std::vector<Finding>;

/// Returns the findings in source order. It adds its own probes to the model.
Findings lint(Anatomy& anatomy, const smt::Patience& patience);
/// Reports only the transitions that are not known to be mutually exclusive. It ignores waivers.
Findings find_overlaps(Anatomy& anatomy);

Finding finding_of(const Diagnostic& refusal);

}  // namespace assay::review
