#pragma once

#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/inquiry.h"

namespace assay::jobs {

/// What is known of a question, be it sampled or a compound.
struct Finding {
  stats::Estimate estimate;  ///< For a compound that is true or false, of 1 or 0.
  bool has_value = false;
  bool is_claim = false;  ///< It holds or not.
  std::optional<bool> holds;
  bool is_complete = true;
  std::string error;

  bool is_violated() const { return error.empty() && holds == false; }
  bool is_undecided() const { return error.empty() && is_claim && !holds; }
  /// "complete", "interrupted" or "error".
  std::string status() const;
  /// "holds", "violated" or "undecided". Empty if it is no claim.
  std::string verdict() const;
};

/// `inquiries` are by question. The bounds of a compound follow from those of its terms by interval
/// arithmetic.
Finding find(const CheckSubject& subject, const std::vector<Inquiry>& inquiries, std::size_t question);

}  // namespace assay::jobs
