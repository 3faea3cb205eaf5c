#include "cli/json.h"
#include "kernel/smc/check_tables.h"
#include "kernel/smc/stats/distribution.h"

namespace assay::cli {
namespace {

Json bounds_json(const std::optional<stats::Interval>& bounds) {
  return bounds ? Json{{"lower", number_json(bounds->lower)}, {"upper", number_json(bounds->upper)}} : Json();
}

Json with_bounds(Json object, double estimate, const stats::Interval& bounds) {
  object["estimate"] = number_json(estimate);
  object.update(bounds_json(bounds));
  return object;
}

Json sampled_estimate_json(const std::optional<stats::Estimate>& sampled) {
  if (!sampled) return nullptr;
  Json sample = with_bounds(Json::object(), sampled->value, sampled->bounds);
  sample["guarantee"] = name_of(sampled->guarantee);
  sample["approximate"] = bounds_json(sampled->approximate);
  return sample;
}

Json distribution_json(const smc::QueryState& query_state) {
  if (!query_state.plan.quantity.has_distribution) return nullptr;
  const stats::EmpiricalDistribution found = query_state.distribution();
  Json all{{"of", query_state.plan.quantity.is_reward ? "reward" : "time"},
           {"margin", found.margin},
           {"curve", Json::array()},
           {"quantiles", Json::array()}};
  for (const auto& [values, count, fraction, bounds] : found.steps)
    all["curve"].push_back(
        with_bounds({{"from", values.lower}, {"to", values.upper}, {"count", count}}, fraction, bounds));
  for (const auto& [level, value, bounds] : found.quantiles)
    all["quantiles"].push_back(with_bounds({{"level", level}}, value, bounds));
  return all;
}

Json last_step_json(const smc::QueryState& query_state) {
  if (!query_state.relevant_steps) return nullptr;
  const double last = query_state.relevant_steps->last;
  return last < 0x1p53 ? Json(static_cast<std::uint64_t>(last)) : number_json(last);
}

Json plain_runs_json(const smc::QueryState& query_state) {
  const auto [runs, hits, undecided] = query_state.tally.statistics.plain_counts;
  return runs > 0 ? Json{{"runs", runs}, {"hits", hits}, {"undecided", undecided}} : Json();
}

Json assumed_distributions_json(const smc::QuerySet& query_set, std::size_t query) {
  Json all = Json::array();
  for (const auto& [of, distribution] : query_set.assumed_distributions(query))
    all.push_back({{"of", of}, {"distribution", distribution}});
  return all;
}

/// What a pilot has settled.
Json tuning_json(const smc::QueryState& query_state) {
  if (!query_state.tuning || query_state.is_piloting()) return nullptr;
  const methods::Tuning& tuning = *query_state.tuning;
  Json all = Json::object();
  if (tuning.scheduler) all["candidates"] = tuning.tournament.trials_per_round;
  if (query_state.plan.quantity.sampling == stats::SamplingMethod::BatchMeans)
    all["length"] = tuning.run_length();
  if (tuning.sampling == stats::SamplingMethod::FailureBiasing) all["greatest_share"] = tuning.max_bias;
  if (tuning.sampling != stats::SamplingMethod::Splitting) return all;
  all["importance"] = name_of(tuning.importance);
  for (const auto& [threshold, runs] : tuning.levels)
    all["levels"].push_back({{"bar", number_json(threshold)}, {"runs", runs}});
  return all;
}

Json result_json(const smc::CheckJob& job, const std::vector<smc::QueryResult>& query_results,
                 std::size_t query) {
  const smc::QuerySet& query_set = job.query_set();
  const frontends::Property& property = query_set.property(query);
  const smc::QueryState& query_state = job.query_states()[query];
  const smc::QueryResult& query_result = query_results[query];
  const stats::Estimate& estimate = query_result.estimate;
  const stats::EstimatedQuantity& quantity = query_state.plan.quantity;
  const stats::OutcomeCounts& counts = query_state.tally.statistics.counts;
  const auto first_run = [&](simulation::RunVerdict verdict) {
    return or_null(query_state.tally.first_run(verdict));
  };
  const bool is_over_starts =
      property.filter != frontends::FilterOperator::None && query_set.initial_state_name(query);

  Json result{
      {"property", property.label()},
      {"query", property.text},
      {"row", query},
      {"constants", constants_json(query_set.axes(), query_set.constants(query))},
      {"initial_state", is_over_starts ? Json() : or_null(query_set.initial_state_name(query))},
      {"horizon", or_null(query_set.horizon(query))},
      {"last_step", last_step_json(query_state)},
      {"status", query_result.status()},
      {"stopped_by", null_if_empty(smc::stopped_by(query_state, job.request()))},
      {"estimate", query_result.has_value ? number_json(estimate.value) : Json()},
      {"lower", number_json(estimate.bounds.lower)},
      {"upper", number_json(estimate.bounds.upper)},
      {"confidence", job.request().goal.confidence},
      {"confidence_kind", smc::confidence_kind(job.request().goal)},
      {"family_size", job.request().goal.family_size.value_or(1)},
      {"standard_error", counts.runs > 0 ? number_json(estimate.standard_error) : Json()},
      {"method", estimate.method},
      {"guarantee", name_of(estimate.guarantee)},
      {"approximate", bounds_json(estimate.approximate)},
      {"sound", bounds_json(estimate.sound)},
      {"runs", counts.runs},
      {"successes", counts.successes},
      {"undecided", counts.undecided},
      {"faults", query_state.tally.faults},
      {"triggered", or_null(query_state.triggered())},
      {"steps", query_state.tally.steps},
      {"verdict", null_if_empty(query_result.verdict())},
      {"leaning", null_if_empty(query_result.leaning())},
      {"plain_runs", plain_runs_json(query_state)},
      {"assumed_distributions", assumed_distributions_json(query_set, query)},
      {"scheduler", or_null(job.scheduler_of(query))},
      {"attained", quantity.is_complement ? Json() : sampled_estimate_json(query_state.sampled_estimate())},
      {"complement", quantity.is_complement ? sampled_estimate_json(query_state.sampled_estimate()) : Json()},
      {"distribution", distribution_json(query_state)},
      {"tuning", tuning_json(query_state)},
      {"warnings", query_state.warnings()},
      {"first_satisfying_run", first_run(simulation::RunVerdict::Satisfied)},
      {"first_violating_run", first_run(simulation::RunVerdict::Violated)},
      {"first_undecided_run", first_run(simulation::RunVerdict::Undecided)},
      {"first_faulted_run", or_null(query_state.tally.first_faulted_run())},
      {"error", null_if_empty(query_result.error)}};
  if (is_over_starts) result["constants"].erase(query_set.axes().back().name);
  if (!property.is_compound) return result;
  Json& terms = result["terms"] = Json::array();
  for (const std::size_t term : query_set.terms_of(query))
    terms.push_back(result_json(job, query_results, term));
  return result;
}

}  // namespace

void add_job(Json& to, const smc::CheckJob& job) {
  to["seed"] = job.request().rules.seed;
  to["model"] = job.request().input.model.name;
  const stats::Precision& goal = job.precision();
  to["goal"] = {
      {"epsilon", or_null(goal.half_width)}, {"relative", goal.relative}, {"runs", or_null(goal.runs)}};
  const std::vector<smc::QueryResult> query_results = job.results();
  Json& results = to["results"] = Json::array();
  for (std::size_t query = 0; query < query_results.size(); ++query) {
    if (job.query_set().is_result(query)) results.push_back(result_json(job, query_results, query));
  }
}

}  // namespace assay::cli
