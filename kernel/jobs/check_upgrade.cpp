#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/base/text.h"
#include "kernel/jobs/check_job.h"

// Finds the results in a file of format 1 that this release would compute differently, and resets their
// queries so that they are sampled again.
namespace assay::jobs {
namespace {

constexpr std::size_t most_labels = 5;

/// In format 1, `pow` of two integers was an integer, and `%` required a positive divisor.
bool has_jani_operator_that_was_stricter(const Source& model) {
  const auto has = [&](const char* op) { return model.text.find(op) != std::string::npos; };
  return lower_case(model.name).ends_with(".jani") && (has("\"pow\"") || has("\"%\""));
}

/// Explains why the runs of a result are still valid, but this release concludes less from them.
std::optional<std::string_view> why_restated(const Finding& finding) {
  if (finding.leans_to_hold && finding.is_complete &&
      finding.estimate.guarantee == stats::Guarantee::Approximate)
    return "an approximate interval gives no verdict (the runs are kept)";
  if (finding.is_value_undecided && !finding.is_claim)
    return "undecided runs leave no estimate (the runs are kept)";
  return std::nullopt;
}

}  // namespace

const Instance::Member& CheckJob::member_today(std::size_t question) const {
  if (members_today_.contains(question)) return members_today_.at(question);
  for (const std::vector<std::size_t>& asked : subject_.strands()) {
    const Inquiry& first = inquiries()[asked.front()];
    if (members_today_.contains(asked.front()) || (!first.is_planned && first.pilot_units() == 0)) continue;
    for (std::size_t i = 0; Instance::Member & member : assess(asked))
      members_today_[asked[i++]] = std::move(member);
  }
  return members_today_.at(question);
}

std::optional<std::string_view> CheckJob::why_outdated(std::size_t question) const {
  const Inquiry& inquiry = inquiries()[question];
  if (predates(2) && !inquiry.error.empty() && has_jani_operator_that_was_stricter(request().input.model))
    return "the error may be from `pow` or `%`, which refused some operands that JANI allows";
  const bool has_begun =
      inquiry.tally.runs() + inquiry.pilot_units() > 0 || inquiry.tally.first_run(sim::Verdict::Error);
  if (!predates(2) || !has_begun) return std::nullopt;
  if (inquiry.plan.quantity.is_weighted()) return "no plain runs checked the method of --rare";
  const logic::Horizon horizon = subject_.horizon(question);
  if (!horizon && !subject_.has_ticks(question)) return std::nullopt;
  const Instance::Member& member = member_today(question);
  if (member.refines_flows) return "flows were integrated without error control";
  if (member.judged && member.judged->last > *horizon) return "the horizon cut a written bound short";
  if (member.may_be_cut_off() && inquiry.tally.evidence.failures() > 0)
    return "a time that had not come by the horizon counted as infinite";
  return std::nullopt;
}

std::vector<std::string> CheckJob::outdated() const {
  if (!predates(2)) return {};
  const std::vector<Finding> found = findings();
  std::map<std::string_view, std::vector<std::string>> labels_by_reason;
  for (std::size_t question = 0; question < inquiries().size(); ++question) {
    std::optional<std::string_view> reason = why_outdated(question);
    if (!reason) reason = why_restated(found[question]);
    if (!reason) continue;
    std::vector<std::string>& labels = labels_by_reason[*reason];
    const std::string& label = subject_.property(question).label();
    if (labels.size() <= most_labels && std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
  std::vector<std::string> sentences;
  for (auto& [reason, labels] : labels_by_reason) {
    if (labels.size() > most_labels) labels.back() = "others";
    sentences.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), reason));
  }
  return sentences;
}

void CheckJob::discard_outdated() {
  // If an error halted the job, it also erased all other results, so every query must restart.
  const bool restarts =
      is_halted_ && std::ranges::any_of(subject_.sampled_questions(),
                                        [&](std::size_t question) { return is_outdated(question); });
  is_halted_ = is_halted_ && !restarts;
  for (StrandId strand = 0; strand < strand_count(); ++strand) {
    for (const std::size_t question : questions(strand)) {
      Inquiry& inquiry = state_.inquiries[question];
      if (restarts || is_outdated(question)) {
        inquiry = first_inquiry(question);
        state_.positions[strand] = 0;  // The stream's other queries skip the runs that they already have.
      } else if (inquiry.is_planned && subject_.horizon(question)) {
        inquiry.judged = member_today(question).judged;
      }
    }
    forecasts_[strand] = forecast(strand);
  }
  findings_.clear();
  members_today_.clear();
}

}  // namespace assay::jobs
