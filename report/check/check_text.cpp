#include "report/check/check_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "kernel/smc/check_result.h"
#include "kernel/smc/query_result_format.h"
#include "kernel/support/text.h"
#include "report/check/check_assumptions.h"
#include "report/check/check_details.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

using smc::CheckJob;
using smc::QueryResult;
using smc::QueryState;
using QueryResults = std::vector<smc::QueryResult>;

constexpr std::size_t properties_per_table = 3;
constexpr std::size_t max_details = 12;

std::string and_more(std::size_t count, std::string_view noun) {
  if (count == 0) return {};
  return fmt::format("... and {}, in the result file and with --json\n",
                     pluralize(count, fmt::format("more {}", noun)));
}

std::string describe_confidence_kind(const smc::CheckJob& job) {
  const stats::SamplingGoal& goal = job.request().goal;
  const std::string confidence = stats::format_confidence(goal.confidence);
  const auto is_solved = [&](std::size_t query) { return job.query_states()[query].solver.is_solved(); };
  const auto is_answered_by_solver = [&](std::size_t query) {
    return is_solved(query) || !job.query_states()[query].error.empty();
  };
  const std::vector<std::size_t> queries = job.query_set().sampled_queries();
  if (std::ranges::any_of(queries, is_solved) && std::ranges::all_of(queries, is_answered_by_solver))
    return "The model was solved: exact bounds hold with certainty, rounding included.\n";
  if (!goal.family_size)
    return fmt::format("Confidence {} per result: each interval holds by itself.\n", confidence);
  return fmt::format("Confidence {} family-wise: all {} intervals hold together.\n", confidence,
                     *goal.family_size);
}

/// Returns the queries in the order of the table: each result is followed by its terms.
std::vector<std::size_t> listed_queries(const smc::QuerySet& query_set) {
  std::vector<std::size_t> listed;
  for (std::size_t query = 0; query < query_set.query_count(); ++query) {
    if (!query_set.is_result(query)) continue;
    listed.push_back(query);
    std::ranges::copy(query_set.terms_of(query), std::back_inserter(listed));
  }
  return listed;
}

std::string list_results(const smc::CheckJob& job, std::size_t max_count) {
  const std::size_t count = listed_queries(job.query_set()).size();
  return format_table(table_rows(job, max_count)) + and_more(count - std::min(count, max_count), "result");
}

/// Formats an estimate with its bounds, and marks a weak guarantee, undecided runs or an incomplete result.
std::string result_cell(const smc::QueryResult& result, const smc::QueryState& query_state) {
  if (!result.error.empty()) return "error";
  const stats::Estimate& estimate = result.estimate;
  std::string cell = fmt::format("{}{}{} {}", format_verdict(result), result.is_boolean ? ": " : "",
                                 format_estimate(result), to_string(estimate.bounds));
  if (estimate.guarantee > stats::Guarantee::Sound) cell += fmt::format(" {}", name_of(estimate.guarantee));
  if (const std::uint64_t undecided = query_state.tally.statistics.counts.undecided)
    cell += fmt::format(" {} undecided", undecided);
  return result.is_complete ? cell : cell + " incomplete";
}

/// Returns the left-hand columns of the table by horizon, with their headings. They name each row's sweep
/// point and horizon.
std::vector<TextRow> horizon_label_rows(const smc::QuerySet& query_set, std::size_t count) {
  const std::optional<ir::Period> tick = query_set.common_tick();
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& constants, const std::string& horizon, const std::string& time) {
    TextRow& row = rows.emplace_back(query_set.is_sweep() ? TextRow{constants, horizon} : TextRow{horizon});
    if (tick) row.push_back(time);
  };
  add("constants", "horizon", "time");
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t query = row * query_set.properties().size();
    const std::uint32_t horizon = *query_set.horizon(query);
    add(query_set.format_point(query), std::to_string(horizon),
        tick ? fmt::format("{} s", tick->seconds(horizon)) : "");
  }
  return rows;
}

/// Formats a table with a row for each horizon and a column for each property.
std::string format_by_horizon(const smc::CheckJob& job, const QueryResults& results, std::size_t max_count) {
  const smc::QuerySet& query_set = job.query_set();
  const std::size_t properties = query_set.properties().size();
  const std::size_t all_rows = query_set.query_count() / properties;
  const std::size_t shown = std::min(all_rows, max_count);
  const std::vector<TextRow> margin = horizon_label_rows(query_set, shown);
  std::string text;
  for (std::size_t first = 0; first < properties; first += properties_per_table) {
    std::vector<TextRow> rows = margin;
    for (std::size_t p = first; p < std::min(first + properties_per_table, properties); ++p) {
      rows.front().push_back(query_set.property(p).label());
      for (std::size_t row = 0; row < shown; ++row)
        rows[row + 1].push_back(
            result_cell(results[row * properties + p], job.query_states()[row * properties + p]));
    }
    text += format_table(rows) + and_more(all_rows - shown, "row") + '\n';
  }
  if (std::ranges::any_of(job.query_states(), [](const smc::QueryState& query_state) {
        return query_state.tuning || query_state.solver.is_solved();
      }))
    return text.substr(0, text.size() - 1);
  const auto [fewest, runs] = std::ranges::minmax(
      job.query_states() | std::views::transform([](const smc::QueryState& i) { return i.tally.runs(); }));
  return text + fmt::format("All horizons are read from the same {}{}.", pluralize(runs, "run"),
                            fewest < runs ? fmt::format(", or at least the first {}", fewest) : "");
}

std::string_view guarantee_caveat(const smc::QueryState& query_state, stats::Guarantee guarantee) {
  const stats::EstimatedQuantity& quantity = query_state.plan.quantity;
  if (query_state.plan.uses_sprt())
    return "A verdict by SPRT has no guarantee if the probability is within --indifference of its threshold.";
  if (guarantee <= stats::Guarantee::Sound) return {};
  if (quantity.optimum != Optimum::None)
    return "A sampled scheduler bounds an optimum from one side: a better one may exist. --effort searches "
           "longer.";
  if (quantity.is_weighted())
    return "The interval of a rare event is approximate, and too low if the runs missed a way to it. Only "
           "the sound bounds hold regardless, and only they give a verdict.";
  if (quantity.sampling == stats::SamplingMethod::BatchMeans)
    return "No finite run proves anything of the long run, so its interval is approximate and gives no "
           "verdict.";
  if (guarantee == stats::Guarantee::OneSided)
    return "A reward with no known ceiling has no sound upper bound; --reward-bound gives it one.";
  return "A number with no known range has only approximate bounds; give its variables ranges, or use sat().";
}

std::string guarantee_caveats(const smc::CheckJob& job, const QueryResults& results) {
  std::set<std::string_view> meanings;
  for (std::size_t query = 0; query < results.size(); ++query) {
    if (results[query].error.empty() && !job.query_set().property(query).is_compound)
      meanings.insert(guarantee_caveat(job.query_states()[query], results[query].estimate.guarantee));
  }
  std::string text;
  for (const std::string_view meaning : meanings) text += meaning.empty() ? "" : fmt::format("{}\n", meaning);
  return text;
}

std::string describe_all_details(const smc::CheckJob& job) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t query = 0; query < job.query_states().size() && count <= max_details; ++query) {
    const std::string details = describe_details(job, query);
    count += details.empty() ? 0 : 1;
    text += count <= max_details ? details
                                 : "\nThe details of the rest are in the result file and with --json.\n";
  }
  return text;
}

std::string describe_given_scheduler(const smc::CheckRequest& request) {
  if (request.scheduler_table) {
    return fmt::format(
        "These are the values under the scheduler in {}, and no minima or maxima. In a state that it does "
        "not list, the choice is uniformly random.\n",
        printable(request.scheduler_table->name));
  }
  return request.input.has_uniform_scheduler
             ? "Each choice is made uniformly at random, so these values are no minima or maxima.\n"
             : "";
}

std::string_view describe_pilot_stage(methods::PilotStage stage) {
  if (stage == methods::PilotStage::BatchLength) return "finding how long runs must be";
  if (stage == methods::PilotStage::ChoiceDetection) return "finding whether runs meet a choice";
  return stage == methods::PilotStage::RareEvent ? "trying ways to the rare event"
                                                 : "searching for a scheduler";
}

std::string describe_activity(const smc::CheckJob& job, std::size_t query) {
  const smc::QueryState& query_state = job.query_states()[query];
  const std::string bounds = to_string(job.result(query).estimate.bounds);
  if (query_state.solver.is_pending)
    return query_state.solver.solution ? "solving, so far " + bounds : "solving";
  return query_state.is_piloting() ? std::string(describe_pilot_stage(query_state.tuning->stages.front()))
                                   : bounds;
}

}  // namespace

std::string describe_input(const smc::CheckJob& job) {
  const smc::QuerySet& query_set = job.query_set();
  std::string text = printable(job.request().input.model.name);
  if (!query_set.is_sweep() && !query_set.axes().empty()) text += " at " + query_set.format_constants(0);
  if (query_set.horizons().size() == 1 && query_set.horizon(0))
    text += fmt::format(", horizon {}", *query_set.horizon(0));
  return text + fmt::format(", seed {}", job.request().rules.seed);
}

std::vector<TextRow> table_rows(const smc::CheckJob& job, std::size_t max_count) {
  const std::vector<std::size_t> listed = listed_queries(job.query_set());
  const auto result_of = [&](std::size_t query) { return check_result(job, query); };
  return smc::check_result_fields().text_table(listed | std::views::transform(result_of), max_count);
}

std::string describe_guarantees(const smc::CheckJob& job, const QueryResults& results) {
  return describe_confidence_kind(job) + guarantee_caveats(job, results) + describe_relevant_steps(job) +
         describe_assumed_distributions(job.query_set()) + describe_given_scheduler(job.request());
}

std::string describe_results(const smc::CheckJob& job, std::size_t max_count) {
  const bool is_over_time = job.query_set().horizons().size() > 1;
  std::string text = describe_input(job) + "\n\n";
  const QueryResults results = job.results();
  text += is_over_time ? format_by_horizon(job, results, max_count) : list_results(job, max_count);
  const std::string details = describe_all_details(job);
  return text + (is_over_time && !details.empty() ? "\n" : "") + details + '\n' +
         describe_guarantees(job, results);
}

std::string describe_current_work(const smc::CheckJob& job) {
  const std::vector<smc::QueryState>& all = job.query_states();
  const auto current = std::ranges::find_if(all, [](const smc::QueryState& query_state) {
    return query_state.solver.is_pending ||
           (query_state.is_active() && (query_state.tally.runs() > 0 || query_state.is_piloting()));
  });
  const auto open = static_cast<std::size_t>(std::ranges::count_if(all, &smc::QueryState::is_open));
  std::string finished = all.size() > 1 ? fmt::format("{} of {} results", all.size() - open, all.size()) : "";
  if (current == all.end()) return finished;
  const auto query = static_cast<std::size_t>(current - all.begin());
  return fmt::format("{}{}{} for {}", finished, finished.empty() ? "" : ", ", describe_activity(job, query),
                     job.query_set().title(query));
}

}  // namespace assay::report
