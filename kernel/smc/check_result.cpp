#include "kernel/smc/check_result.h"

#include <fmt/format.h>

#include <ranges>

#include "kernel/frontends/input_files.h"
#include "kernel/job_visitor.h"
#include "kernel/simulation/random_stream.h"
#include "kernel/smc/query_result_format.h"
#include "kernel/smc/stats/interval_format.h"

namespace assay::smc {
namespace {

const FieldTable<stats::Interval>& interval_fields() {
  using enum ResultFormat;
  static const FieldTable<stats::Interval> fields{{"lower", Json | Hdf5 | Csv, &stats::Interval::lower},
                                                  {"upper", Json | Hdf5 | Csv, &stats::Interval::upper}};
  return fields;
}

const FieldTable<stats::Estimate>& sampled_estimate_fields() {
  using enum ResultFormat;
  using R = const stats::Estimate&;
  static const FieldTable<stats::Estimate> fields{
      {"estimate", Json | Hdf5, &stats::Estimate::value},
      {"lower", Json | Hdf5, [](R r) { return r.bounds.lower; }},
      {"upper", Json | Hdf5, [](R r) { return r.bounds.upper; }},
      {"guarantee", Json, [](R r) { return name_of(r.guarantee); }},
      {"approximate", Json, &stats::Estimate::approximate, interval_fields()}};
  return fields;
}

const FieldTable<DistributionStep>& distribution_step_fields() {
  using enum ResultFormat;
  using R = const DistributionStep&;
  static const FieldTable<DistributionStep> fields{
      {"result", Hdf5, &DistributionStep::query},
      {"from",
       Json | Hdf5,
       [](R r) { return r.part.values.lower; },
       {Json, [](R r) { return std::isinf(r.part.values.lower); }}},
      {"to",
       Json | Hdf5,
       [](R r) { return r.part.values.upper; },
       {Json, [](R r) { return std::isinf(r.part.values.upper); }}},
      {"count", Json | Hdf5, [](R r) { return r.part.count; }},
      {"estimate", Json | Hdf5, [](R r) { return r.part.cumulative_fraction; }},
      {"lower", Json | Hdf5, [](R r) { return r.part.bounds.lower; }},
      {"upper", Json | Hdf5, [](R r) { return r.part.bounds.upper; }}};
  return fields;
}

const FieldTable<methods::AssumedDistribution>& assumed_distribution_fields() {
  using enum ResultFormat;
  static const FieldTable<methods::AssumedDistribution> fields{
      {"of", Json | Hdf5, &methods::AssumedDistribution::subject},
      {"distribution", Json | Hdf5, &methods::AssumedDistribution::distribution}};
  return fields;
}

/// JSON has these as the object `goal`, and the result file as the table `settings`.
const FieldTable<CheckJob>& settings_fields() {
  using enum ResultFormat;
  using R = const CheckJob&;
  static const FieldTable<CheckJob> fields{
      {"seed", Hdf5, [](R r) { return r.request().rules.seed; }},
      {"epsilon", Json | Hdf5, [](R r) { return r.precision().half_width; }},
      {"relative", Json | Hdf5, [](R r) { return r.precision().relative; }},
      {"runs", Json | Hdf5, [](R r) { return r.precision().runs; }},
      {"uniform_scheduler", Json | Hdf5, [](R r) { return r.request().input.has_uniform_scheduler; }},
      {"scheduler_file", Json,
       [](R r) {
         const std::optional<Source>& table = r.request().scheduler_table;
         return table ? std::optional(table->name) : std::nullopt;
       }},
      {"max_steps", Hdf5, [](R r) { return r.request().rules.max_steps; }},
      {"draw_protocol", Hdf5, [](R) { return std::uint64_t{simulation::draw_protocol}; }}};
  return fields;
}

/// The steps and the quantiles of the distributions of some queries.
struct DistributionRows {
  std::vector<DistributionStep> steps;
  std::vector<DistributionQuantile> quantiles;

  void add(std::size_t query, const stats::EmpiricalDistribution& found) {
    for (const auto& step : found.steps) steps.push_back({query, step});
    for (const auto& quantile : found.quantiles) quantiles.push_back({query, quantile});
  }
};

FieldValue distribution_of(const CheckResult& result) {
  const stats::EstimatedQuantity& quantity = result.state.plan.quantity;
  if (!quantity.has_distribution) return {};
  const stats::EmpiricalDistribution found = result.state.distribution();
  DistributionRows rows;
  rows.add(result.query, found);
  return Record{{"of", quantity.is_reward ? "reward" : "time"},
                {"margin", null_if_infinite(found.margin)},
                {"curve", distribution_step_fields().list(rows.steps)},
                {"quantiles", quantile_fields().list(rows.quantiles)}};
}

/// The parameters that the pilot has chosen.
FieldValue tuning_of(const CheckResult& result) {
  if (!result.state.tuning || result.state.is_piloting()) return {};
  const methods::Tuning& tuning = *result.state.tuning;
  Record chosen;
  if (tuning.scheduler || tuning.uses_learned_scheduler())
    chosen.add("candidates", tuning.tournament.trials_per_round);
  if (tuning.uses_learned_scheduler()) chosen.add("learned_scheduler", true);
  if (tuning.stops_at_choices) chosen.add("stops_at_choices", true);
  if (tuning.reduces_choices) chosen.add("reduces_choices", true);
  if (result.state.plan.quantity.sampling == stats::SamplingMethod::BatchMeans)
    chosen.add("length", tuning.run_length());
  if (tuning.sampling == stats::SamplingMethod::FailureBiasing) chosen.add("greatest_share", tuning.max_bias);
  if (tuning.sampling != stats::SamplingMethod::Splitting) return chosen;
  chosen.add("importance", name_of(tuning.importance));
  FieldList levels;
  for (const auto& [threshold, runs] : tuning.levels)
    levels.emplace_back(Record{{"bar", threshold}, {"runs", runs}});
  if (!levels.empty()) chosen.add("levels", std::move(levels));
  return chosen;
}

const FieldTable<numeric::StateValue>& state_value_fields() {
  using enum ResultFormat;
  using R = const numeric::StateValue&;
  static const FieldTable<numeric::StateValue> fields{
      {"state", Json | Hdf5, &numeric::StateValue::state},
      {"lower", Json | Hdf5, [](R r) { return r.value.lower; }},
      {"upper", Json | Hdf5, [](R r) { return r.value.upper; }}};
  return fields;
}

/// Reads a field of what the numerical engine has found, if it has been tried.
template <class Field>
std::optional<Field> of_solution(const CheckResult& result, Field numeric::Solution::* field) {
  const std::optional<numeric::Solution>& solution = result.state.solver.solution;
  return solution && (*solution).*field != Field{} ? std::optional((*solution).*field) : std::nullopt;
}

FieldValue listing_of(const CheckResult& result) {
  const std::optional<numeric::Solution>& solution = result.state.solver.solution;
  return solution && !solution->listing.empty() ? FieldValue(state_value_fields().list(solution->listing))
                                                : FieldValue();
}

bool has_no_runs(const CheckResult& result) {
  return !result.job.query_set().stream_of(result.query) ||
         (result.state.solver.is_solved() && result.counts.runs == 0);
}

FieldValue plain_runs_of(const CheckResult& result) {
  const auto [runs, hits, undecided] = result.state.tally.statistics.plain_counts;
  if (runs == 0) return {};
  return Record{{"runs", runs}, {"hits", hits}, {"undecided", undecided}};
}

/// A filter ranges over all initial states, so its result belongs to none of them.
std::optional<std::string> initial_state_of(const CheckResult& result) {
  if (result.property.filter != logic::FilterOperator::None) return std::nullopt;
  return result.job.query_set().initial_state_name(result.query);
}

Record typed_constants_of(const CheckResult& result) {
  const QuerySet& query_set = result.job.query_set();
  std::vector<ir::Value> values = query_set.constants(result.query);
  if (result.property.filter != logic::FilterOperator::None && query_set.initial_state_name(result.query))
    values.pop_back();
  return constant_values(query_set.axes(), values);
}

Record constant_texts_of(const CheckResult& result) {
  return constant_texts(result.job.query_set().axes(), result.job.query_set().constants(result.query));
}

std::optional<double> last_step_of(const CheckResult& result) {
  return result.state.relevant_steps ? std::optional(result.state.relevant_steps->last) : std::nullopt;
}

FieldValue integer_last_step_of(const CheckResult& result) {
  const std::optional<double> last = last_step_of(result);
  return last && *last < 0x1p53 ? FieldValue(static_cast<std::uint64_t>(*last)) : FieldValue(last);
}

std::optional<std::string_view> stopped_by(const CheckResult& result) {
  const QueryState& state = result.state;
  if (state.solver.is_pending) return std::nullopt;
  switch (state.stop_reason) {
    case stats::StopReason::NotStopped: return std::nullopt;
    case stats::StopReason::GoalMet: return "goal";
    case stats::StopReason::TooManyUndecided:
      if (state.tally.undecided_faults > state.tally.truncated_runs()) return "faults";
      if (state.tuning && state.tuning->stops_at_choices) return "choices";
      return state.is_truncated_by_horizon(result.job.request().rules.max_steps) ? "horizon" : "step-cap";
    case stats::StopReason::OutOfRuns: return "budget";
    case stats::StopReason::ThresholdUnprovable: return "one-sided";
    case stats::StopReason::Contradicted: return "plain-runs";
  }
  unreachable();
}

std::span<const methods::AssumedDistribution> distributions_assumed_by(const CheckResult& result) {
  return result.job.query_set().assumed_distributions(result.query);
}

/// The error, or else all that a reader of the numbers alone would miss.
std::string remark_on(const CheckResult& result) {
  const std::string& error = result.answer.error;
  if (!error.empty() || result.property.is_compound) return error.substr(0, error.find('\n'));
  const CheckRequest& request = result.job.request();
  std::vector<std::string> remarks = result.state.warnings();
  if (result.job.request().input.has_uniform_scheduler)
    remarks.emplace_back("choices are made uniformly at random");
  if (request.scheduler_table) remarks.push_back("choices are made by " + request.scheduler_table->name);
  if (result.state.plan.uses_sprt())
    remarks.push_back(
        fmt::format("the verdict has no guarantee within {} of the threshold", *request.goal.indifference));
  if (result.state.plan.quantity.is_reward && std::isfinite(request.reward_bound))
    remarks.push_back(fmt::format("given that no run earns more than {}", request.reward_bound));
  for (const auto& [subject, distribution] : distributions_assumed_by(result))
    remarks.push_back(fmt::format("assuming {}: {}", subject, distribution));
  return join_remarks(std::move(remarks));
}

/// Only a compound has the field `terms`, which lists results of this same form.
Record json_with_terms(const CheckResult& result) {
  Record record = check_result_fields().record(result);
  if (!result.property.is_compound) return record;
  FieldList terms;
  for (const std::size_t term : result.job.query_set().terms_of(result.query))
    terms.emplace_back(json_with_terms(check_result(result.job, term)));
  record.add("terms", std::move(terms));
  return record;
}

/// Skips the terms, and the repetitions of a filter.
void for_each_reported_result(const CheckJob& job, const std::function<void(const CheckResult&)>& visit) {
  for (std::size_t query = 0; query < job.query_set().query_count(); ++query) {
    if (job.query_set().is_result(query)) visit(check_result(job, query));
  }
}

}  // namespace

const FieldTable<CheckResult>& check_result_fields() {
  using enum ResultFormat;
  using simulation::RunVerdict;
  using R = const CheckResult&;
  using Exceptions = FieldExceptions<CheckResult>;
  constexpr Exceptions blank_on_error{Csv, [](R r) { return !r.answer.error.empty(); }};
  constexpr Exceptions blank_if_compound{Csv | Text, [](R r) { return r.property.is_compound; }};
  constexpr auto has_runs = [](R r) { return !has_no_runs(r); };
  constexpr Exceptions blank_without_runs{
      .null_in = Csv | Text, .null_if = has_no_runs, .text_column_if = has_runs};
  constexpr Exceptions blank_unless_proportion{
      .null_in = Csv | Text,
      .null_if = [](R r) { return has_no_runs(r) || !r.state.plan.quantity.is_proportion(); },
      .text_column_if = has_runs};
  constexpr Exceptions blank_if_boolean_compound{
      Text, [](R r) { return (r.property.is_compound && r.answer.is_boolean) || r.property.is_boolean; }};
  constexpr Exceptions null_without_runs{
      Json, [](R r) { return r.counts.runs == 0 && !r.state.solver.is_solved(); }};
  constexpr Exceptions null_if_complement{Json, [](R r) { return r.state.plan.quantity.is_complement; }};
  constexpr Exceptions null_unless_complement{Json, [](R r) { return !r.state.plan.quantity.is_complement; }};
  constexpr Exceptions shown_in_sweeps{.text_column_if = [](R r) { return r.job.query_set().is_sweep(); }};
  constexpr Exceptions shown_over_time{
      .text_column_if = [](R r) { return r.job.query_set().horizons().size() > 1; }};
  constexpr Exceptions shown_if_boolean{.text_column_if = [](R r) { return r.answer.is_boolean; }};

  static const FieldTable<CheckResult> fields{
      // What was asked.
      {"property", Json | Hdf5 | Csv, [](R r) { return r.property.label(); }},
      {"property", Text, [](R r) { return (r.property.is_term ? "  " : "") + r.property.label(); }},
      {"query", Json | Hdf5 | Csv, [](R r) { return r.property.text; }},
      {"row", Json, &CheckResult::query},
      {"is_result", Hdf5, [](R r) { return r.job.query_set().is_result(r.query); }},
      {"constants", Json, typed_constants_of},
      {"constants", Csv, constant_texts_of},
      {"constants", Text, [](R r) { return r.job.query_set().format_point(r.query); }, shown_in_sweeps},
      {"initial_state", Json | Csv, initial_state_of},
      {"horizon", Json | Hdf5 | Csv, [](R r) { return r.job.query_set().horizon(r.query); }},
      {"horizon", Text, [](R r) { return r.job.query_set().horizon(r.query).value_or(0); }, shown_over_time},
      {"last_step", Json, integer_last_step_of},
      {"last_step", Hdf5 | Csv, last_step_of, blank_if_compound},
      {"seed", Csv, [](R r) { return r.job.request().rules.seed; }},

      // The answer.
      {"status", Json | Hdf5 | Csv, [](R r) { return r.answer.status(); }},
      {"stopped_by", Json | Hdf5, stopped_by},
      {"error",
       Text,
       [](R r) { return value_if(!r.answer.error.empty(), "error"); },
       {.ends_text_row = true}},
      {"verdict", Json | Hdf5 | Csv, [](R r) { return null_if_empty(r.answer.verdict()); }},
      {"verdict", Text, [](R r) { return value_if(r.answer.is_boolean, format_verdict(r.answer)); },
       shown_if_boolean},
      {"leaning", Json | Hdf5 | Csv, [](R r) { return null_if_empty(r.answer.leaning()); }, blank_on_error},
      {"estimate", Json | Hdf5 | Csv, [](R r) { return value_if(r.answer.has_value, r.estimate.value); },
       blank_on_error},
      {"estimate", Text, [](R r) { return format_estimate(r.answer); }},
      {"interval", Text, [](R r) { return to_string(r.estimate.bounds); }, blank_if_boolean_compound},
      {"lower", Json | Hdf5 | Csv, [](R r) { return r.estimate.bounds.lower; }, blank_on_error},
      {"upper", Json | Hdf5 | Csv, [](R r) { return r.estimate.bounds.upper; }, blank_on_error},
      {"confidence", Json | Csv, [](R r) { return r.job.request().goal.confidence; }},
      {"confidence", Hdf5, [](R r) { return r.estimate.confidence; }},
      {"confidence_kind", Json | Hdf5 | Csv,
       [](R r) { return r.job.request().goal.family_size ? "family-wise" : "per-result"; }},
      {"family_size", Json | Hdf5, [](R r) { return r.job.request().goal.family_size.value_or(1); }},
      {"standard_error", Json | Hdf5, [](R r) { return r.estimate.standard_error; }, null_without_runs},
      {"guarantee", Json | Hdf5 | Csv | Text, [](R r) { return name_of(r.estimate.guarantee); },
       blank_on_error},
      {"approximate", Json | Hdf5 | Csv, [](R r) { return r.estimate.approximate; }, interval_fields(),
       blank_on_error},
      {"sound", Json | Hdf5, [](R r) { return r.estimate.sound; }, interval_fields()},
      {"distribution", Json, distribution_of},
      {"values", Json, listing_of},

      // The sample.
      {"runs", Json | Hdf5 | Csv | Text, [](R r) { return r.counts.runs; }, blank_without_runs},
      {"successes", Json | Hdf5 | Csv | Text, [](R r) { return r.counts.successes; },
       blank_unless_proportion},
      {"undecided", Json | Hdf5 | Csv | Text, [](R r) { return r.counts.undecided; }, blank_without_runs},
      {"faults", Json | Hdf5 | Csv, [](R r) { return r.state.tally.faults; }, blank_if_compound},
      {"triggered", Json | Hdf5, [](R r) { return r.state.triggered(); }},
      {"steps", Json | Hdf5, [](R r) { return r.state.tally.steps; }},
      {"first_satisfying_run", Json | Hdf5,
       [](R r) { return r.state.tally.first_run(RunVerdict::Satisfied); }},
      {"first_violating_run", Json | Hdf5, [](R r) { return r.state.tally.first_run(RunVerdict::Violated); }},
      {"first_undecided_run", Json | Hdf5,
       [](R r) { return r.state.tally.first_run(RunVerdict::Undecided); }},
      {"first_faulted_run", Json | Hdf5, [](R r) { return r.state.tally.first_faulted_run(); }},

      // The method.
      {"method", Json | Hdf5 | Csv | Text, [](R r) { return r.estimate.method; }, blank_on_error},
      {"states", Json | Hdf5 | Csv, [](R r) { return of_solution(r, &numeric::Solution::states); }},
      {"states",
       Text,
       [](R r) {
         return value_if(r.state.solver.is_solved(), of_solution(r, &numeric::Solution::states).value_or(0));
       },
       {.text_column_if = [](R r) { return r.state.solver.is_solved(); }}},
      {"transitions", Json | Hdf5, [](R r) { return of_solution(r, &numeric::Solution::transitions); }},
      {"not_solved_because", Json | Hdf5, [](R r) { return of_solution(r, &numeric::Solution::obstacle); }},
      {"tuning", Json, tuning_of},
      {"scheduler", Json | Hdf5, [](R r) { return r.job.scheduler_of(r.query); }},
      {"attained", Json, &CheckResult::sampled, sampled_estimate_fields(), null_if_complement},
      {"complement", Json, &CheckResult::sampled, sampled_estimate_fields(), null_unless_complement},
      {"sampled", Hdf5, &CheckResult::sampled, sampled_estimate_fields()},
      {"plain_runs", Json, plain_runs_of},
      {"plain_runs", Hdf5, [](R r) { return r.state.tally.statistics.plain_counts.runs; }},
      {"plain_hits", Hdf5, [](R r) { return r.state.tally.statistics.plain_counts.successes; }},

      // Caveats.
      {"assumed_distributions", Json,
       [](R r) { return assumed_distribution_fields().list(distributions_assumed_by(r)); }},
      {"assumes_distributions", Hdf5, [](R r) { return !distributions_assumed_by(r).empty(); }},
      {"warnings", Json, [](R r) { return r.state.warnings(); }},
      {"remark", Csv, remark_on},
      {"remark", Text, [](R r) { return format_caveats(r.answer); }, {.text_name = ""}},
      {"error", Json | Hdf5, [](R r) { return null_if_empty(r.answer.error); }}};
  return fields;
}

const FieldTable<DistributionQuantile>& quantile_fields() {
  using enum ResultFormat;
  using R = const DistributionQuantile&;
  static const FieldTable<DistributionQuantile> fields{
      {"result", Hdf5, &DistributionQuantile::query},
      {"level", Json | Hdf5 | Text, [](R r) { return r.part.level; }, {.text_name = "quantile"}},
      {"estimate", Json | Hdf5, [](R r) { return r.part.value; }},
      {"lower", Json | Hdf5, [](R r) { return r.part.bounds.lower; }},
      {"upper", Json | Hdf5, [](R r) { return r.part.bounds.upper; }},
      {"estimate", Text,
       [](R r) { return std::isnan(r.part.value) ? "-" : to_string(r.part.value, r.part.bounds); }},
      {"interval", Text, [](R r) { return to_string(r.part.bounds); }}};
  return fields;
}

CheckResult check_result(const CheckJob& job, std::size_t query) {
  const QueryState& state = job.query_states()[query];
  const QueryResult& answer = job.result(query);
  return {job,    query,           job.query_set().property(query), state,
          answer, answer.estimate, state.tally.statistics.counts,   state.sampled_estimate()};
}

std::vector<Table> make_result_tables(const CheckJob& job) {
  const std::size_t query_count = job.query_set().query_count();
  const auto results = std::views::iota(std::size_t{0}, query_count) |
                       std::views::transform([&](std::size_t query) { return check_result(job, query); });
  std::vector<Table> tables;
  tables.push_back(check_result_fields().table("results", results));
  tables.push_back(settings_fields().table("settings", std::span(&job, 1)));
  if (const auto assumed = job.query_set().assumed_distributions(); !assumed.empty())
    tables.push_back(assumed_distribution_fields().table("assumed_distributions", assumed));
  for (std::size_t query = 0; query < query_count; ++query) {
    const std::optional<numeric::Solution>& solution = job.query_states()[query].solver.solution;
    if (solution && !solution->listing.empty())
      tables.push_back(state_value_fields().table(fmt::format("values/{}", query), solution->listing));
  }
  if (job.request().goal.quantiles.empty()) return tables;
  DistributionRows rows;
  for (std::size_t query = 0; query < query_count; ++query) {
    const QueryState& state = job.query_states()[query];
    if (state.plan.quantity.has_distribution) rows.add(query, state.distribution());
  }
  tables.push_back(distribution_step_fields().table("distribution", rows.steps));
  tables.push_back(quantile_fields().table("quantiles", rows.quantiles));
  return tables;
}

std::vector<const Source*> CheckJob::sources() const {
  std::vector<const Source*> all = sources_of(request().input);
  if (request().scheduler_table) all.push_back(&*request().scheduler_table);
  return all;
}

JobSummary CheckJob::summary() const {
  JobSummary found{.has_violation = has_unexpected_faults(), .result_count = query_states().size()};
  if (is_answered()) found.completion = Completion::Complete;
  if (status() == JobStatus::Failed) found.completion = Completion::Error;
  for (std::size_t query = 0; query < query_states().size(); ++query) {
    const QueryResult& answer = result(query);
    found.has_errors = found.has_errors || !answer.error.empty();
    if (!query_set_.is_result(query)) continue;
    found.has_violation = found.has_violation || answer.is_violated();
    found.has_undecided = found.has_undecided || answer.is_undecided();
  }
  return found;
}

Record CheckJob::json_fields() const {
  const auto for_each = [this](const FieldValueVisitor& visit) {
    for_each_reported_result(*this, [&](const CheckResult& reported) { visit(json_with_terms(reported)); });
  };
  return {{"seed", request().rules.seed},
          {"model", request().input.model.name},
          {"goal", settings_fields().record(*this)},
          {"results", StreamedList{for_each}}};
}

void CheckJob::for_each_csv_row(const RecordVisitor& visit) const {
  for_each_reported_result(*this, [&](const CheckResult& reported) {
    visit(check_result_fields().record(reported, ResultFormat::Csv));
  });
}

void CheckJob::accept(JobVisitor& visitor) const { visitor.visit(*this); }

}  // namespace assay::smc
