#include "report/check/check_diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/frontends/languages/languages.h"
#include "kernel/smc/witness_runs.h"
#include "kernel/support/shell.h"
#include "kernel/support/stopwatch.h"
#include "kernel/support/text.h"
#include "report/check/check_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

using QueryIndices = std::vector<std::size_t>;

constexpr std::size_t max_diagnostics = 5;
constexpr std::size_t max_violations = 30;

class CheckDiagnostics {
 public:
  CheckDiagnostics(const smc::CheckJob& job, const std::optional<std::string>& simulate_file)
      : job_(job), query_set_(job.query_set()), results_(job.results()), simulate_file_(simulate_file) {}

  std::string describe() const {
    // Outside a sweep, one error ends all queries, so it is reported only once.
    const auto has_error = [&](std::size_t q) {
      const std::string& error = results_[q].error;
      if (error.empty() || error == smc::not_checked_error) return false;
      if (query_set_.is_repetition(q)) return false;
      const bool is_of_a_term = query_set_.property(q).is_compound &&
                                std::ranges::any_of(query_set_.terms_of(q), [&](std::size_t term) {
                                  return !results_[term].error.empty();
                                });
      return !is_of_a_term;
    };
    const auto is_capped = [&](std::size_t q) {
      return tally(q).truncated_runs() > 0 && !job_.query_states()[q].solver.is_solved();
    };
    const auto is_violated = [&](std::size_t q) {
      return query_set_.property(q).should_hold && is_plain(q) &&
             tally(q).first_run(simulation::RunVerdict::Violated);
    };
    const auto is_untested = [&](std::size_t q) {
      return job_.query_states()[q].triggered() == 0 && tally(q).runs() > 0 &&
             query_set_.horizon(q) == query_set_.horizons().back();
    };
    const auto has_warnings = [&](std::size_t q) { return !job_.query_states()[q].warnings().empty(); };
    const auto is_undecided = [&](std::size_t q) {
      const bool is_reported_by_terms =
          query_set_.property(q).is_compound && !(results_[q].leans_to_hold && query_set_.is_result(q));
      return results_[q].is_undecided() && !is_reported_by_terms && !job_.query_states()[q].is_open();
    };
    return list(select_queries(has_error), &CheckDiagnostics::describe_error, "errors") +
           list(faulted_queries(), &CheckDiagnostics::describe_fault, "faults") +
           list(select_queries(is_capped), &CheckDiagnostics::describe_truncation, "undecided runs") +
           list(select_queries(is_untested), &CheckDiagnostics::describe_vacuity,
                "a trigger that never occurred", max_violations) +
           list(select_queries(is_violated), &CheckDiagnostics::describe_violation, "violations",
                max_violations) +
           list(select_queries(has_warnings), &CheckDiagnostics::describe_warnings, "warnings") +
           list(select_queries(is_undecided), &CheckDiagnostics::describe_undecided, "no answer") +
           suggest_rare() + warn_rare_ignores_rewards();
  }

 private:
  const smc::Tally& tally(std::size_t query) const { return job_.query_states()[query].tally; }

  const stats::EstimatedQuantity& quantity(std::size_t query) const {
    return job_.query_states()[query].plan.quantity;
  }
  bool is_plain(std::size_t query) const { return !quantity(query).is_weighted(); }
  bool uses_splitting(std::size_t query) const {
    return quantity(query).sampling == stats::SamplingMethod::Splitting;
  }

  /// Returns the queries that pass the test. Among those that differ only in their horizon, it keeps the one
  /// with the longest.
  QueryIndices select_queries(const std::function<bool(std::size_t)>& test) const {
    std::map<std::pair<std::size_t, const frontends::Property*>, std::size_t> found;
    for (std::size_t q = 0; q < query_set_.query_count(); ++q) {
      if (test(q)) found[{query_set_.point(q), &query_set_.property(q)}] = q;
    }
    QueryIndices queries;
    for (const auto& [key, query] : found) queries.push_back(query);
    return queries;
  }

  /// Returns, for each point of the sweep, the query with the most faulted runs.
  QueryIndices faulted_queries() const {
    QueryIndices queries;
    for (std::size_t q = 0; q < query_set_.query_count(); ++q) {
      if (tally(q).faults == 0) continue;
      if (queries.empty() || query_set_.point(queries.back()) != query_set_.point(q)) queries.push_back(q);
      if (tally(q).faults > tally(queries.back()).faults) queries.back() = q;
    }
    return queries;
  }

  std::string list(const QueryIndices& queries,
                   std::string (CheckDiagnostics::*describe_one)(std::size_t) const, std::string_view what,
                   std::size_t max_count = max_diagnostics) const {
    std::string text;
    for (std::size_t i = 0; i < std::min(queries.size(), max_count); ++i)
      text += (this->*describe_one)(queries[i]);
    if (queries.size() <= max_count) return text;
    return text +
           fmt::format("assay: and {} with {}\n", pluralize(queries.size() - max_count, "more result"), what);
  }

  std::string describe_error(std::size_t query) const {
    const std::string where = query_set_.is_sweep() ? fmt::format("  for {}\n", query_set_.title(query)) : "";
    return results_[query].error + where +
           replay_hint(query, tally(query).first_run(simulation::RunVerdict::Error));
  }

  std::string describe_fault(std::size_t query) const {
    if (uses_splitting(query)) {
      return fmt::format(
          "assay: {}: runs faulted in {} of {}; --rare --property 'P=? [ F fault ]' finds how likely that "
          "is\n",
          query_set_.title(query), tally(query).faults, pluralize(tally(query).runs(), "replication"));
    }
    const std::uint64_t run = tally(query).first_fault;
    std::optional<Diagnostic> fault = replay_first_fault(job_, query, stopwatch_);
    if (!fault) {
      return fmt::format("assay: {}: {} of {} faulted\n", query_set_.title(query), tally(query).faults,
                         pluralize(tally(query).runs(), "run")) +
             replay_hint(query, run);
    }
    fault->notes.push_back(
        fmt::format("{} of {} faulted{}", tally(query).faults, pluralize(tally(query).runs(), "run"),
                    query_set_.is_sweep() ? " at " + query_set_.format_constants(query) : ""));
    return render(*fault) + replay_hint(query, run);
  }

  std::string describe_truncation(std::size_t query) const {
    const bool limits_precision =
        job_.query_states()[query].stop_reason == stats::StopReason::TooManyUndecided;
    const std::uint32_t max_steps = job_.request().rules.max_steps;
    const std::optional<methods::Tuning>& tuning = job_.query_states()[query].tuning;
    const bool may_be_choice = tuning && tuning->stops_at_choices;
    const bool is_horizon = job_.query_states()[query].is_truncated_by_horizon(max_steps);
    const char* const remedy =
        is_horizon ? "give a longer --horizon, or the query a bound" : "--max-steps raises it";
    return fmt::format(
               "assay: warning: {}: {} of {} reached {}{}, which {}; {}\n", query_set_.title(query),
               tally(query).truncated_runs(), pluralize(tally(query).runs(), "run"),
               may_be_choice ? "a state with a choice, or " : "",
               is_horizon ? "the horizon before the goal" : "the cap of " + pluralize(max_steps, "step"),
               limits_precision ? "keeps the interval wider than was asked" : "widens the interval",
               may_be_choice ? "--method sample searches for a scheduler instead" : remedy) +
           // If some faulted, the first undecided run may be one of those.
           replay_hint(query, tally(query).undecided_faults == 0
                                  ? tally(query).first_run(simulation::RunVerdict::Undecided)
                                  : std::nullopt);
  }

  std::string describe_vacuity(std::size_t query) const {
    return fmt::format(
        "assay: warning: {} was never put to the test: its trigger occurred in none of {}\n"
        "  the trigger: {}\n",
        query_set_.title(query), pluralize(tally(query).runs(), "run"),
        printable(query_set_.property(query).trigger));
  }

  std::string describe_violation(std::size_t query) const {
    const stats::OutcomeCounts& counts = tally(query).statistics.counts;
    return fmt::format("assay: {} is violated in {} of {}\n", query_set_.title(query),
                       counts.runs - counts.successes - counts.undecided, pluralize(counts.runs, "run")) +
           replay_hint(query, tally(query).first_run(simulation::RunVerdict::Violated));
  }

  std::string describe_warnings(std::size_t query) const {
    std::string text;
    for (const std::string& warning : job_.query_states()[query].warnings())
      text += fmt::format("assay: warning: {}: {}\n", query_set_.title(query), warning);
    return text;
  }

  std::string describe_undecided(std::size_t query) const {
    const smc::QueryResult& result = results_[query];
    const std::string title = query_set_.title(query);
    if (job_.query_states()[query].solver.is_solved()) {
      return fmt::format("assay: {} is undecided: {}\n", title,
                         result.has_value ? "the threshold is within its bounds, or within rounding of them"
                                          : "its bounds leave it open");
    }
    if (!result.is_boolean)
      return fmt::format("assay: {} has no estimate: too many runs are undecided\n", title);
    return fmt::format("assay: {} is undecided{}: {}\n", title,
                       result.leans_to_hold ? ", and leans to " + result.leaning() : "",
                       why_undecided(query));
  }

  std::string_view why_undecided(std::size_t query) const {
    if (query_set_.property(query).is_compound) return "the approximate intervals of its terms are no proof";
    const stats::EstimatedQuantity& asked = quantity(query);
    const stats::StopReason stop_reason = job_.query_states()[query].stop_reason;
    if (stop_reason == stats::StopReason::TooManyUndecided) return "undecided runs leave it open";
    if (asked.sampling == stats::SamplingMethod::BatchMeans)
      return "no finite run rules out that the model behaves otherwise later";
    if (asked.is_weighted())
      return "the sound bounds do not settle it, and the approximate interval may miss a way to the event; "
             "plain runs or `assay verify` can prove it";
    if (stop_reason == stats::StopReason::ThresholdUnprovable) {
      return asked.optimum != Optimum::None ? "the best scheduler found does not settle it, and sampling "
                                              "cannot rule out a better one; --effort searches longer"
                                            : "the runs point one way, but without a known range that is no "
                                              "proof; --reward-bound gives a ceiling";
    }
    if (asked.is_reward) return "the threshold is within the interval; a smaller --epsilon may decide it";
    if (asked.threshold->bound == 0 || asked.threshold->bound == 1)
      return "no number of runs shows that a probability is exactly 0 or 1; `assay verify` can";
    return "the threshold is within the interval; more runs may decide it, and --indifference ends sooner";
  }

  std::string suggest_rare() const {
    const QueryIndices unseen = select_queries([&](std::size_t q) {
      const stats::OutcomeCounts& counts = tally(q).statistics.counts;
      return quantity(q).is_proportion() && !job_.query_states()[q].has_turned_to_rare_method() &&
             counts.runs > 0 && counts.successes + counts.undecided == 0 && !results_[q].holds &&
             !job_.query_states()[q].solver.is_solved() && quantity(q).optimum == Optimum::None &&
             query_set_.horizon(q) == query_set_.horizons().back();
    });
    if (unseen.empty() || job_.request().methods.is_rare) return {};
    return fmt::format(
        "assay: no run satisfied {}{}; if that is possible but unlikely, --rare finds how unlikely\n",
        query_set_.title(unseen.front()),
        unseen.size() > 1 ? fmt::format(" or {} more", unseen.size() - 1) : "");
  }

  std::string warn_rare_ignores_rewards() const {
    const QueryIndices rewards = select_queries([&](std::size_t q) { return quantity(q).is_reward; });
    if (rewards.empty() || !job_.request().methods.is_rare) return {};
    return fmt::format("assay: warning: --rare is for probabilities, so {} has plain runs\n",
                       query_set_.title(rewards.front()));
  }

  /// A run that depends on a pilot's tuning can be replayed only from a result file. A numbered scheduler is
  /// the exception, because --scheduler can name it.
  std::string replay_hint(std::size_t query, std::optional<std::uint64_t> run) const {
    const std::optional<methods::Tuning>& tuning = job_.query_states()[query].tuning;
    const bool needs_file = quantity(query).sampling != stats::SamplingMethod::Plain ||
                            (tuning && (tuning->stops_at_choices || tuning->uses_learned_scheduler()));
    if (!run || uses_splitting(query) || job_.is_outdated(query) || (needs_file && !simulate_file_))
      return {};
    return fmt::format("  to see run {0}: {1} --run {0}\n", *run, simulate_command(query));
  }

  std::string simulate_command(std::size_t query) const {
    if (simulate_file_) return fmt::format("{} --result {}", *simulate_file_, query);
    const auto& [input, rules] = std::tie(job_.request().input, job_.request().rules);
    const frontends::Property& property = query_set_.property(query);
    std::vector<std::string> words{"assay", "simulate"};
    std::ranges::copy(languages::file_arguments(input), std::back_inserter(words));
    const auto add = [&](const char* option, const std::string& value) {
      words.insert(words.end(), {option, value});
    };
    // A --property text may declare constants and labels that this property needs, so all are repeated.
    for (const std::string& text : input.properties) add("--property", text);
    if (!property.name.empty()) add("--name", property.name);
    if (!query_set_.axes().empty()) add("--const", query_set_.format_constants(query));
    const logic::Horizon horizon = query_set_.horizon(query);
    if (horizon) add("--horizon", std::to_string(*horizon));
    if (rules.max_steps != std::max(simulation::RunRules{}.max_steps, horizon.value_or(0)))
      add("--max-steps", std::to_string(rules.max_steps));
    if (const auto scheduler = job_.scheduler_of(query)) add("--scheduler", std::to_string(*scheduler));
    if (const std::optional<Source>& table = job_.request().scheduler_table) add("--scheduler", table->name);
    if (input.has_uniform_scheduler) add("--scheduler", "uniform");
    add("--seed", std::to_string(rules.seed));
    return shell_join(words);
  }

  const smc::CheckJob& job_;
  const smc::QuerySet& query_set_;
  std::vector<smc::QueryResult> results_;
  const std::optional<std::string>& simulate_file_;
  Stopwatch stopwatch_;
};

}  // namespace

std::string describe_diagnostics(const smc::CheckJob& job, const std::optional<std::string>& simulate_file) {
  return CheckDiagnostics(job, simulate_file).describe();
}

}  // namespace assay::report
