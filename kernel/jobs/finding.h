#pragma once

#include "kernel/jobs/combination_cache.h"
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
  stats::Interval guaranteed{-ir::infinity, ir::infinity};  ///< Bounds that rest on no approximation.
  std::optional<bool> leans_to_hold;  ///< Of an undecided claim, what approximate intervals would make of it.
  bool is_value_undecided = false;    ///< It has no value because runs or claims are undecided.

  bool is_violated() const { return error.empty() && holds == false; }
  bool is_undecided() const { return error.empty() && (is_claim ? !holds : is_value_undecided); }
  /// "complete", "interrupted" or "error".
  std::string status() const;
  /// "holds", "violated" or "undecided". Empty if it is no claim.
  std::string verdict() const;
  /// "holds" or "violated", for an undecided claim. Empty if it leans to neither.
  std::string leaning() const;
};

/// Works out each finding once for as long as its inquiries stay the same. A large sweep that had to do so
/// for all of them as it stops would outlast its time limit.
class FindingCache {
 public:
  /// `inquiries` are by question. The bounds of a compound follow from those of its terms by interval
  /// arithmetic.
  const Finding& at(const CheckSubject& subject, const std::vector<Inquiry>& inquiries, std::size_t question);
  /// To be called when the question's inquiry has changed. It does at once what no later change can undo.
  void update(const CheckSubject& subject, const std::vector<Inquiry>& inquiries, std::size_t question);
  void clear() { findings_.clear(); }

 private:
  Finding of_compound(const CheckSubject& subject, const std::vector<Inquiry>& inquiries,
                      std::size_t compound);

  std::vector<std::optional<Finding>> findings_;  // By question, but of a filter only at its first place.
  CombinationCache combinations_;
};

}  // namespace assay::jobs
