// Opens a check job of format 1, and finds the queries whose runs this release would simulate or judge
// differently.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "kernel/migration/format_1.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/text.h"

namespace assay::format_1 {
namespace {

/// Gives the table a column that has `value` in every row, unless it has a column of that name.
template <class T>
void add_missing_column(std::vector<Table>& tables, std::string_view table, const std::string& column,
                        T value) {
  const auto found = std::ranges::find(tables, table, &Table::name);
  ensure(found != tables.end() && !found->columns.empty(), "a table is missing");
  if (std::ranges::count(found->columns, column, &Column::name) > 0) return;
  const std::size_t rows =
      std::visit([](const auto& cells) { return cells.size(); }, found->columns.front().cells);
  found->columns.push_back({column, std::vector(rows, value)});
}

/// In format 1, `pow` of two integers was an integer, and `%` required a positive divisor.
bool has_jani_operator_that_was_stricter(const Source& model) {
  const auto has = [&](const char* op) { return model.text.find(op) != std::string::npos; };
  return lower_case(model.name).ends_with(".jani") && (has("\"pow\"") || has("\"%\""));
}

/// Explains why the runs of a result are still valid, but this release concludes less from them.
std::optional<std::string_view> why_conclusion_changed(const smc::QueryResult& result) {
  if (result.leans_to_hold && result.is_complete &&
      result.estimate.guarantee == stats::Guarantee::Approximate)
    return "an approximate interval gives no verdict (the runs are kept)";
  if (result.is_value_undecided && !result.is_boolean)
    return "undecided runs leave no estimate (the runs are kept)";
  return std::nullopt;
}

class CheckMigration final : public JobMigration {
 public:
  explicit CheckMigration(smc::CheckJob& job) : job_(job) {
    job_.set_outdated_test([this](std::size_t query) { return why_outdated(query).has_value(); });
  }

  std::vector<std::string> outdated_reasons() const override {
    constexpr std::size_t max_labels = 5;
    std::map<std::string_view, std::vector<std::string>> labels_by_reason;
    for (std::size_t query = 0; query < job_.query_states().size(); ++query) {
      std::optional<std::string_view> reason = why_outdated(query);
      if (!reason) reason = why_conclusion_changed(job_.result(query));
      if (!reason) continue;
      std::vector<std::string>& labels = labels_by_reason[*reason];
      const std::string& label = job_.query_set().property(query).label();
      if (labels.size() <= max_labels && std::ranges::count(labels, label) == 0) labels.push_back(label);
    }
    std::vector<std::string> sentences;
    for (auto& [reason, labels] : labels_by_reason) {
      if (labels.size() > max_labels) labels.back() = "others";
      sentences.push_back(fmt::format("{}: {}", fmt::join(labels, ", "), reason));
    }
    return sentences;
  }

  void finish() override {
    std::set<std::size_t> outdated;
    for (const std::size_t query : job_.query_set().sampled_queries()) {
      if (why_outdated(query)) {
        outdated.insert(query);
      } else if (job_.query_states()[query].is_planned && job_.query_set().horizon(query)) {
        job_.set_relevant_steps(query, member_in_this_release(query).relevant_steps);
      }
    }
    job_.forget_results(outdated);
    job_.set_outdated_test(nullptr);
  }

 private:
  /// Explains why this release would simulate the query's runs differently.
  std::optional<std::string_view> why_outdated(std::size_t query) const {
    const smc::QueryState& query_state = job_.query_states()[query];
    if (!query_state.error.empty() && has_jani_operator_that_was_stricter(job_.request().input.model))
      return "the error may be from `pow` or `%`, which refused some operands that JANI allows";
    const bool has_begun = query_state.tally.runs() + query_state.pilot_units() > 0 ||
                           query_state.tally.first_run(simulation::RunVerdict::Error);
    if (!has_begun) return std::nullopt;
    if (query_state.plan.quantity.is_weighted()) return "no plain runs checked the method for rare events";
    const logic::Horizon horizon = job_.query_set().horizon(query);
    if (!horizon && !job_.query_set().has_ticks(query)) return std::nullopt;
    const smc::QueryGroup::Member& member = member_in_this_release(query);
    if (member.has_adaptive_integration) return "flows were integrated without error control";
    if (member.relevant_steps && member.relevant_steps->last > *horizon)
      return "the horizon cut a written bound short";
    if (member.may_be_truncated() && query_state.tally.statistics.failures() > 0)
      return "a time that had not come by the horizon counted as infinite";
    return std::nullopt;
  }

  /// How this release lowers a query whose stream has already begun.
  const smc::QueryGroup::Member& member_in_this_release(std::size_t query) const {
    if (members_.contains(query)) return members_.at(query);
    for (const std::vector<std::size_t>& queries : job_.query_set().streams()) {
      const smc::QueryState& first = job_.query_states()[queries.front()];
      if (members_.contains(queries.front()) || (!first.is_planned && first.pilot_units() == 0)) continue;
      std::vector<smc::QueryGroup::Member> members = job_.analyze_queries(queries);
      for (std::size_t i = 0; i < members.size(); ++i) members_[queries[i]] = std::move(members[i]);
    }
    return members_.at(query);
  }

  smc::CheckJob& job_;
  // Cached, because each entry requires lowering the model.
  mutable std::map<std::size_t, smc::QueryGroup::Member> members_;
};

}  // namespace

OpenedJob open_check_job(std::vector<Table> tables) {
  // The earliest files have neither column. These values mean "unknown".
  add_missing_column(tables, "history", "mean", std::numeric_limits<double>::quiet_NaN());
  add_missing_column(tables, "results", "triggered", std::int64_t{-1});
  std::unique_ptr<smc::CheckJob> job = smc::CheckJob::restore(std::move(tables));
  auto migration = std::make_unique<CheckMigration>(*job);
  return {std::move(job), std::move(migration)};
}

}  // namespace assay::format_1
