#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/smc/check_job.h"
#include "kernel/support/text.h"

// Finds the results in a file of format 1 that this release would compute differently, and resets their
// queries so that they are sampled again.
namespace assay::smc {
namespace {

constexpr std::size_t max_labels = 5;

/// In format 1, `pow` of two integers was an integer, and `%` required a positive divisor.
bool has_jani_operator_that_was_stricter(const Source& model) {
  const auto has = [&](const char* op) { return model.text.find(op) != std::string::npos; };
  return lower_case(model.name).ends_with(".jani") && (has("\"pow\"") || has("\"%\""));
}

/// Explains why the runs of a result are still valid, but this release concludes less from them.
std::optional<std::string_view> why_conclusion_changed(const QueryResult& result) {
  if (result.leans_to_hold && result.is_complete &&
      result.estimate.guarantee == stats::Guarantee::Approximate)
    return "an approximate interval gives no verdict (the runs are kept)";
  if (result.is_value_undecided && !result.is_boolean)
    return "undecided runs leave no estimate (the runs are kept)";
  return std::nullopt;
}

}  // namespace

const QueryGroup::Member& CheckJob::member_in_this_release(std::size_t query) const {
  if (members_in_this_release_.contains(query)) return members_in_this_release_.at(query);
  for (const std::vector<std::size_t>& queries : query_set_.streams()) {
    const QueryState& first = query_states()[queries.front()];
    if (members_in_this_release_.contains(queries.front()) || (!first.is_planned && first.pilot_units() == 0))
      continue;
    for (std::size_t i = 0; QueryGroup::Member & member : analyze_queries(queries))
      members_in_this_release_[queries[i++]] = std::move(member);
  }
  return members_in_this_release_.at(query);
}

std::optional<std::string_view> CheckJob::why_outdated(std::size_t query) const {
  const QueryState& query_state = query_states()[query];
  if (is_format_older_than(2) && !query_state.error.empty() &&
      has_jani_operator_that_was_stricter(request().input.model))
    return "the error may be from `pow` or `%`, which refused some operands that JANI allows";
  const bool has_begun = query_state.tally.runs() + query_state.pilot_units() > 0 ||
                         query_state.tally.first_run(simulation::RunVerdict::Error);
  if (!is_format_older_than(2) || !has_begun) return std::nullopt;
  if (query_state.plan.quantity.is_weighted()) return "no plain runs checked the method for rare events";
  const logic::Horizon horizon = query_set_.horizon(query);
  if (!horizon && !query_set_.has_ticks(query)) return std::nullopt;
  const QueryGroup::Member& member = member_in_this_release(query);
  if (member.has_adaptive_integration) return "flows were integrated without error control";
  if (member.relevant_steps && member.relevant_steps->last > *horizon)
    return "the horizon cut a written bound short";
  if (member.may_be_truncated() && query_state.tally.statistics.failures() > 0)
    return "a time that had not come by the horizon counted as infinite";
  return std::nullopt;
}

std::vector<std::string> CheckJob::outdated_reasons() const {
  if (!is_format_older_than(2)) return {};
  const std::vector<QueryResult> all_results = results();
  std::map<std::string_view, std::vector<std::string>> labels_by_reason;
  for (std::size_t query = 0; query < query_states().size(); ++query) {
    std::optional<std::string_view> reason = why_outdated(query);
    if (!reason) reason = why_conclusion_changed(all_results[query]);
    if (!reason) continue;
    std::vector<std::string>& labels = labels_by_reason[*reason];
    const std::string& label = query_set_.property(query).label();
    if (labels.size() <= max_labels && std::ranges::count(labels, label) == 0) labels.push_back(label);
  }
  std::vector<std::string> sentences;
  for (auto& [reason, labels] : labels_by_reason) {
    if (labels.size() > max_labels) labels.back() = "others";
    sentences.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), reason));
  }
  return sentences;
}

void CheckJob::discard_outdated() {
  // If an error halted the job, it also erased all other results, so every query must restart.
  const bool restarts =
      is_halted_ && std::ranges::any_of(query_set_.sampled_queries(),
                                        [&](std::size_t query) { return is_outdated(query); });
  is_halted_ = is_halted_ && !restarts;
  for (WorkStreamId stream = 0; stream < stream_count(); ++stream) {
    for (const std::size_t query : queries_of(stream)) {
      QueryState& query_state = state_.query_states[query];
      if (restarts || is_outdated(query)) {
        query_state = initial_query_state(query);
        state_.positions[stream] = 0;  // The stream's other queries skip the runs that they already have.
      } else if (query_state.is_planned && query_set_.horizon(query)) {
        query_state.relevant_steps = member_in_this_release(query).relevant_steps;
      }
    }
    expected_runs_[stream] = expected_runs(stream);
  }
  result_cache_.clear();
  members_in_this_release_.clear();
}

}  // namespace assay::smc
