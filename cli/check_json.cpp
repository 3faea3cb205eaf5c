#include "cli/json.h"
#include "kernel/jobs/check_tables.h"
#include "kernel/stats/distribution.h"

namespace assay::cli {
namespace {

Json bounds_of(const std::optional<stats::Interval>& bounds) {
  return bounds ? Json{{"lower", number(bounds->lower)}, {"upper", number(bounds->upper)}} : Json();
}

Json with_bounds(Json object, double estimate, const stats::Interval& bounds) {
  object["estimate"] = number(estimate);
  object.update(bounds_of(bounds));
  return object;
}

Json sample_of(const std::optional<stats::Estimate>& sampled) {
  if (!sampled) return nullptr;
  Json sample = with_bounds(Json::object(), sampled->value, sampled->bounds);
  sample["guarantee"] = name_of(sampled->guarantee);
  sample["approximate"] = bounds_of(sampled->approximate);
  return sample;
}

Json distribution_of(const jobs::Inquiry& inquiry) {
  if (!inquiry.plan.quantity.has_distribution) return nullptr;
  const stats::Distribution found = inquiry.distribution();
  Json all{{"of", inquiry.plan.quantity.is_reward ? "reward" : "time"},
           {"margin", found.margin},
           {"curve", Json::array()},
           {"quantiles", Json::array()}};
  for (const auto& [values, count, share, bounds] : found.steps)
    all["curve"].push_back(
        with_bounds({{"from", values.lower}, {"to", values.upper}, {"count", count}}, share, bounds));
  for (const auto& [level, value, bounds] : found.quantiles)
    all["quantiles"].push_back(with_bounds({{"level", level}}, value, bounds));
  return all;
}

Json last_step_of(const jobs::Inquiry& inquiry) {
  if (!inquiry.judged) return nullptr;
  const double last = inquiry.judged->last;
  return last < 0x1p53 ? Json(static_cast<std::uint64_t>(last)) : number(last);
}

Json plain_runs_of(const jobs::Inquiry& inquiry) {
  const auto [runs, hits, undecided] = inquiry.tally.evidence.plain;
  return runs > 0 ? Json{{"runs", runs}, {"hits", hits}, {"undecided", undecided}} : Json();
}

Json assumed_distributions_of(const jobs::CheckSubject& subject, std::size_t question) {
  Json all = Json::array();
  for (const auto& [of, distribution] : subject.assumed_distributions(question))
    all.push_back({{"of", of}, {"distribution", distribution}});
  return all;
}

/// What a pilot has settled.
Json tuning_of(const jobs::Inquiry& inquiry) {
  if (!inquiry.tuning || inquiry.is_piloting()) return nullptr;
  const methods::Tuning& tuning = *inquiry.tuning;
  Json all = Json::object();
  if (tuning.scheduler) all["candidates"] = tuning.search.trials_per_round;
  if (inquiry.plan.quantity.sampling == stats::Sampling::Batches) all["length"] = tuning.run_length();
  if (tuning.sampling == stats::Sampling::Biasing) all["greatest_share"] = tuning.greatest_share;
  if (tuning.sampling != stats::Sampling::Splitting) return all;
  all["importance"] = name_of(tuning.importance);
  for (const auto& [bar, runs] : tuning.levels)
    all["levels"].push_back({{"bar", number(bar)}, {"runs", runs}});
  return all;
}

Json result_of(const jobs::CheckJob& job, const std::vector<jobs::Finding>& findings, std::size_t question) {
  const jobs::CheckSubject& subject = job.subject();
  const front::Property& property = subject.property(question);
  const jobs::Inquiry& inquiry = job.inquiries()[question];
  const jobs::Finding& finding = findings[question];
  const stats::Estimate& estimate = finding.estimate;
  const stats::Quantity& quantity = inquiry.plan.quantity;
  const stats::Counts& counts = inquiry.tally.evidence.counts;
  const auto first_run = [&](sim::Verdict verdict) { return or_null(inquiry.tally.first_run(verdict)); };
  const bool is_over_starts = property.filter != front::Filter::None && subject.start(question);

  Json result{{"property", property.label()},
              {"query", property.text},
              {"row", question},
              {"constants", constants_of(subject.axes(), subject.constants(question))},
              {"initial_state", is_over_starts ? Json() : or_null(subject.start(question))},
              {"horizon", or_null(subject.horizon(question))},
              {"last_step", last_step_of(inquiry)},
              {"status", finding.status()},
              {"stopped_by", unless_empty(jobs::stopped_by(inquiry, job.request()))},
              {"estimate", finding.has_value ? number(estimate.value) : Json()},
              {"lower", number(estimate.bounds.lower)},
              {"upper", number(estimate.bounds.upper)},
              {"confidence", job.request().goal.confidence},
              {"confidence_kind", jobs::confidence_kind(job.request().goal)},
              {"family_size", job.request().goal.family_size.value_or(1)},
              {"standard_error", counts.runs > 0 ? number(estimate.standard_error) : Json()},
              {"method", estimate.method},
              {"guarantee", name_of(estimate.guarantee)},
              {"approximate", bounds_of(estimate.approximate)},
              {"sound", bounds_of(estimate.sound)},
              {"runs", counts.runs},
              {"successes", counts.successes},
              {"undecided", counts.undecided},
              {"faults", inquiry.tally.faults},
              {"triggered", or_null(inquiry.triggered())},
              {"steps", inquiry.tally.steps},
              {"verdict", unless_empty(finding.verdict())},
              {"leaning", unless_empty(finding.leaning())},
              {"plain_runs", plain_runs_of(inquiry)},
              {"assumed_distributions", assumed_distributions_of(subject, question)},
              {"scheduler", or_null(job.scheduler_of(question))},
              {"attained", quantity.is_complement ? Json() : sample_of(inquiry.sampled_estimate())},
              {"complement", quantity.is_complement ? sample_of(inquiry.sampled_estimate()) : Json()},
              {"distribution", distribution_of(inquiry)},
              {"tuning", tuning_of(inquiry)},
              {"warnings", inquiry.warnings()},
              {"first_satisfying_run", first_run(sim::Verdict::Satisfied)},
              {"first_violating_run", first_run(sim::Verdict::Violated)},
              {"first_undecided_run", first_run(sim::Verdict::Undecided)},
              {"first_faulted_run", or_null(inquiry.tally.first_faulted_run())},
              {"error", unless_empty(finding.error)}};
  if (is_over_starts) result["constants"].erase(subject.axes().back().name);
  if (!property.is_compound) return result;
  Json& terms = result["terms"] = Json::array();
  for (const std::size_t term : subject.terms_of(question)) terms.push_back(result_of(job, findings, term));
  return result;
}

}  // namespace

void add_job(Json& to, const jobs::CheckJob& job) {
  to["seed"] = job.request().rules.seed;
  to["model"] = job.request().input.model.name;
  const stats::Precision& goal = job.precision();
  to["goal"] = {
      {"epsilon", or_null(goal.half_width)}, {"relative", goal.relative}, {"runs", or_null(goal.runs)}};
  const std::vector<jobs::Finding> findings = job.findings();
  Json& results = to["results"] = Json::array();
  for (std::size_t question = 0; question < findings.size(); ++question) {
    if (job.subject().is_result(question)) results.push_back(result_of(job, findings, question));
  }
}

}  // namespace assay::cli
