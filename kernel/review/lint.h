#pragma once

#include "kernel/reach/bench.h"
#include "kernel/reach/premises.h"

/// What can be said against a model without a property to check.
namespace assay::review {

using front::Anatomy;

inline constexpr std::string_view error = "error", warning = "warning", note = "note";

struct Finding {
  std::string_view kind, severity;
  std::vector<std::string> subjects;  ///< One about a mode names that first.
  Span span;
  std::string message, hint;
  reach::Settings witness;
  std::optional<std::string> waiver;  ///< Its reason.
  bool is_waivable = true;
};

using Findings = std::vector<Finding>;

/// In the order of the text. It adds probes of its own to the model.
Findings lint(Anatomy& anatomy, const smt::Patience& patience);
/// Only the transitions that are not known to exclude each other, whatever is waived.
Findings find_overlaps(Anatomy& anatomy);

Finding finding_of(const Diagnostic& refusal);

}  // namespace assay::review
