#include "kernel/smc/check_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernel/frontends/languages/languages.h"
#include "kernel/smc/check_tables.h"
#include "kernel/smc/methods/pilot.h"
#include "kernel/smc/run_replay.h"
#include "kernel/support/option.h"

namespace assay::smc {
namespace {

constexpr std::uint64_t max_kept_bytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t max_kept_bytes_per_batch = std::uint64_t{1} << 24U;
constexpr std::uint64_t max_kept_queries = 1000;

/// 64 gives each SIMD lane several runs, so that lanes are seldom idle at the end of a batch.
std::uint64_t min_runs_per_thread(stats::SamplingMethod sampling) {
  return sampling == stats::SamplingMethod::Splitting ? 1 : 64;
}

WorkEstimate estimate_pilot_work(const methods::Tuning& tuning) {
  if (!tuning.is_searching()) return {.unit_limit = tuning.units + 1, .long_units_per_thread = 1};
  const std::uint64_t end = tuning.units + tuning.tournament.trials_per_round - tuning.tournament.trials_made;
  return {.unit_limit = end, .expected_units = static_cast<double>(end), .min_units_per_thread = 4};
}

std::uint64_t kept_bytes_per_run(const frontends::Property& property) { return property.is_reward ? 9 : 1; }

void check_run_limit(std::optional<std::uint64_t> runs, std::uint64_t limit) {
  if (runs <= limit) return;
  reject(fmt::format("{} keeps at most {} GiB, which is {} runs here, but {} are needed",
                     Option::KeepVerdicts, max_kept_bytes >> 30U, limit, *runs),
         "`assay simulate` shows any run without it");
}

}  // namespace

CheckJob::CheckJob(const CheckRequest& request) : state_{request}, query_set_(request) {
  if (query_set_.query_count() == 0) {
    reject("there is no property to check", languages::missing_property_hint(request.input));
  }
  if (request.keep_verdicts && query_set_.query_count() > max_kept_queries) {
    reject(fmt::format("{} is limited to {} results", Option::KeepVerdicts, max_kept_queries));
  }
  if (request.keep_verdicts && request.methods.is_rare)
    reject(fmt::format("{} is for plain runs, and those of {} have weights", Option::KeepVerdicts,
                       Option::Rare));
  const std::uint64_t limit = run_limit();
  check_run_limit(request.goal.precision.runs, limit);
  for (std::size_t query = 0; query < query_set_.query_count(); ++query)
    check_run_limit(state_.query_states.emplace_back(initial_query_state(query)).plan.fixed_runs, limit);
  state_.positions.resize(query_set_.streams().size());
  expected_runs_.resize(stream_count());
  add_first_solver_tasks();
  validate();
}

CheckJob::CheckJob(CheckState state) : state_(std::move(state)), query_set_(state_.request) {
  ensure(query_states().size() == query_set_.query_count() &&
             stream_count() == first_stream_count() + state_.later_streams.size(),
         "a stored check does not fit its own request");
  const std::uint64_t limit = run_limit();
  for (std::size_t query = 0; QueryState & query_state : state_.query_states) {
    query_state.solver.min_steps = query_set_.min_steps_for_solver(query++);
    query_state.plan.goal = request().goal;
    query_state.plan.extension = state_.extension;
    query_state.plan.run_limit = limit;
  }
  is_halted_ = has_only_errors();
  for (WorkStreamId stream = 0; stream < stream_count(); ++stream)
    expected_runs_.push_back(expected_runs(stream));
}

bool CheckJob::has_only_errors() const {
  return !query_set_.is_sweep() && std::ranges::none_of(query_states(), [](const QueryState& query_state) {
    return query_state.error.empty();
  });
}

QueryState CheckJob::initial_query_state(std::size_t query) const {
  const frontends::Property& property = query_set_.property(query);
  if (!property.is_reward && !probability_plan_)
    probability_plan_ =
        query_set_.may_sample() ? make_plan(request().goal, {}) : stats::SamplingPlan{request().goal};
  QueryState query_state{.plan = property.is_reward
                                     ? stats::SamplingPlan{request().goal, {true, ir::infinity}}
                                     : *probability_plan_};
  query_state.plan.extension = state_.extension;
  query_state.plan.run_limit = run_limit();
  if (!query_set_.stream_of(query)) {
    query_state.stop_reason = stats::StopReason::GoalMet;
    return query_state;
  }
  query_state.solver = {.min_steps = query_set_.min_steps_for_solver(query),
                        .holds_back_runs = query_set_.first_solver_work(query) > 0};
  if (methods::Tuning tuning = query_set_.initial_tuning(query); !tuning.is_finished())
    query_state.tuning = std::move(tuning);
  return query_state;
}

std::unique_ptr<CheckJob> CheckJob::restore(std::vector<Table> tables) {
  return std::unique_ptr<CheckJob>(new CheckJob(read_check_tables(std::move(tables))));
}

std::vector<Table> CheckJob::tables() const { return make_check_tables(*this, state_); }

std::vector<QueryResult> CheckJob::results() const {
  std::vector<QueryResult> all;
  all.reserve(query_states().size());
  for (std::size_t query = 0; query < query_states().size(); ++query) all.push_back(result(query));
  return all;
}

std::uint64_t CheckJob::run_limit() const {
  if (!request().keep_verdicts) return stats::max_runs;
  std::uint64_t bytes_per_run = 0;
  for (std::size_t i = 0; i < query_set_.query_count(); ++i)
    bytes_per_run += kept_bytes_per_run(query_set_.property(i));
  return max_kept_bytes / std::max<std::uint64_t>(bytes_per_run, 1);
}

std::vector<QueryGroup::Member> CheckJob::analyze_queries(const std::vector<std::size_t>& queries) const {
  std::vector<QueryGroup::Member> members;
  try {
    members = query_set_.make_group(queries, query_states()[queries.front()].tuning)->members;
  } catch (const InputError& error) {
    members.assign(queries.size(), {.error = error});
  }
  for (QueryGroup::Member& member : members) {
    try {
      if (member.quantity != stats::EstimatedQuantity{}) make_plan(request().goal, member.quantity);
    } catch (const InputError& error) {
      member.error = error;
    }
  }
  return members;
}

/// A stream is planned only when it is first needed, because lowering every point of a large sweep would
/// delay the start.
void CheckJob::make_plans(WorkStreamId stream) {
  const std::vector<std::size_t>& queries = queries_of(stream);
  if (std::ranges::all_of(queries, [&](std::size_t query) { return query_states()[query].is_planned; }))
    return;
  const std::vector<QueryGroup::Member> members = analyze_queries(queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    QueryState& query_state = state_.query_states[queries[i]];
    if (query_state.is_planned) continue;
    if (members[i].error) {
      query_state.fail(members[i].error->what(), std::nullopt);
    } else {
      query_state.set_quantity(members[i].quantity);
      query_state.relevant_steps = members[i].relevant_steps;
      // The runs of an older release counted only the kinds of trigger that it knew.
      query_state.counts_triggers =
          members[i].counts_triggers && (query_state.counts_triggers || !outdated_test_);
    }
  }
  refresh_stream(stream);
}

void CheckJob::refresh_stream(WorkStreamId stream) {
  expected_runs_[stream] = expected_runs(stream);
  // The list is copied, because a turn of the solver adds a stream, which may move the list in memory.
  for (const std::size_t query : std::vector(queries_of(stream))) {
    grant_solver_turn(query);
    result_cache_.update(query_set_, query_states(), query);
  }
}

void CheckJob::extend_to(const stats::Precision& wanted) {
  const stats::Precision& current = precision();
  if (wanted == current) return;
  std::uint64_t planned = current.runs.value_or(0);
  for (const QueryState& query_state : query_states())
    planned = std::max({planned, query_state.tally.runs(), query_state.plan.fixed_runs.value_or(0)});
  if (wanted.runs && *wanted.runs < planned) {
    reject(fmt::format("{} {} would not extend this campaign, which has made or planned {}", Option::Runs,
                       *wanted.runs, planned));
  }
  if (wanted.half_width && current.half_width && wanted.relative == current.relative &&
      *wanted.half_width > *current.half_width) {
    reject(fmt::format("{} {} would not extend this campaign, which aims at {}", Option::Epsilon,
                       *wanted.half_width, *current.half_width));
  }
  std::map<double, std::uint64_t> runs_by_alpha;  // A cache, because each value is slow to find.
  const auto needs_fewer_runs = [&](std::size_t query) {
    const stats::SamplingPlan& plan = query_states()[query].plan;
    if (!plan.quantity.is_proportion() || query_states()[query].solver.granted_work > 0) return false;
    const auto [entry, is_new] = runs_by_alpha.try_emplace(plan.fixed_alpha());
    if (is_new) entry->second = stats::runs_for_half_width(*wanted.half_width, plan.fixed_alpha());
    return entry->second < current.runs;
  };
  if (wanted.half_width && !wanted.relative && !current.half_width && !is_answered() &&
      std::ranges::all_of(query_set_.sampled_queries(), needs_fewer_runs)) {
    reject(fmt::format("{} {} would not extend this campaign, whose {} runs reach less", Option::Epsilon,
                       *wanted.half_width, *current.runs));
  }
  check_run_limit(wanted.runs, run_limit());

  state_.extension = wanted;
  result_cache_.clear();
  for (std::size_t query = 0; query < query_states().size(); ++query) {
    if (query_states()[query].solver.is_solved()) extend_solution(query);
  }
  for (WorkStreamId stream = 0; stream < stream_count(); ++stream) {
    // A query that stopped early now needs runs that the other queries of its stream have already merged.
    for (const std::size_t query : queries_of(stream)) {
      if (!has_runs_in(stream, query)) continue;
      QueryState& query_state = state_.query_states[query];
      query_state.extend(wanted);
      if (query_state.is_active())
        state_.positions[stream] =
            std::min(position(stream), query_state.pilot_units() + query_state.tally.runs());
    }
    expected_runs_[stream] = expected_runs(stream);
  }
}

void CheckJob::forget_results(const std::set<std::size_t>& queries) {
  // If an error halted the job, it also erased all other results, so every query must restart.
  const bool restarts = is_halted_ && !queries.empty();
  is_halted_ = is_halted_ && !restarts;
  for (WorkStreamId stream = 0; stream < first_stream_count(); ++stream) {
    for (const std::size_t query : queries_of(stream)) {
      if (!restarts && !queries.contains(query)) continue;
      state_.query_states[query] = initial_query_state(query);
      state_.positions[stream] = 0;  // The stream's other queries skip the runs that they already have.
    }
    expected_runs_[stream] = expected_runs(stream);
  }
  result_cache_.clear();
}

Bytes CheckJob::identity() const {
  CheckRequest canonical = request();
  canonical.lanes.reset();
  canonical.memory.reset();
  canonical.max_queries_per_stream = 0;
  canonical.input.clear_file_names();
  if (canonical.scheduler_table) canonical.scheduler_table->name.clear();
  return encode(canonical);
}

bool CheckJob::can_continue(const Job& stored) const {
  CheckRequest wanted = decode_check_request(identity());
  if (wanted.input.approach == frontends::Approach::Automatic && identity() != stored.identity())
    wanted.input.approach = frontends::Approach::Sample;
  return encode(wanted) == stored.identity();
}

bool CheckJob::is_answered() const {
  return std::ranges::none_of(query_states(), [](const QueryState& query_state) {
    return query_state.is_open() || query_state.stop_reason == stats::StopReason::OutOfRuns;
  });
}

bool CheckJob::has_unexpected_faults() const {
  return std::ranges::any_of(
             query_states(),
             [](const QueryState& query_state) {
               return query_state.tally.faults > 0 ||
                      (query_state.solver.is_solved() && query_state.solver.solution->has_faults);
             }) &&
         !std::ranges::all_of(query_set_.properties(), &frontends::Property::mentions_fault);
}

bool CheckJob::is_finished(WorkStreamId stream) const {
  if (is_solver_stream(stream)) return is_halted_ || position(stream) > 0;
  return is_halted_ ||
         std::ranges::none_of(queries_of(stream), [&](std::size_t q) { return needs_runs_of(stream, q); });
}

const QueryState& CheckJob::first_query_state(WorkStreamId stream) const {
  static const QueryState with_plain_runs;
  const std::size_t query = queries_of(stream).front();
  return has_runs_in(stream, query) ? query_states()[query] : with_plain_runs;
}

/// This can be less than the position, because the last batch may extend past the run at which sampling
/// stopped.
std::uint64_t CheckJob::runs_counted(WorkStreamId stream) const {
  std::uint64_t maximum = 0;
  for (const std::size_t query : queries_of(stream)) {
    if (has_runs_in(stream, query)) maximum = std::max(maximum, query_states()[query].tally.runs());
  }
  return std::min(maximum, position(stream));
}

std::optional<double> CheckJob::expected_runs(WorkStreamId stream) const {
  auto maximum = static_cast<double>(runs_counted(stream));
  for (const std::size_t query : queries_of(stream)) {
    const QueryState& query_state = query_states()[query];
    if (!needs_runs_of(stream, query)) continue;
    if (query_state.is_piloting()) return std::nullopt;
    const std::optional<double> runs = forecast_runs(query_state.plan, query_state.tally.statistics);
    if (!runs) return std::nullopt;
    maximum = std::max(maximum, *runs);
  }
  return maximum;
}

std::optional<WorkEstimate> CheckJob::estimate_work(WorkStreamId stream) {
  if (is_finished(stream)) return std::nullopt;
  if (is_solver_stream(stream))
    return WorkEstimate{.unit_limit = 1, .expected_units = 1, .long_units_per_thread = 1};
  if (first_query_state(stream).solver.holds_back_runs) return WorkEstimate{};
  make_plans(stream);
  if (is_finished(stream)) return std::nullopt;
  const QueryState& first = first_query_state(stream);
  if (first.is_piloting()) return estimate_pilot_work(*first.tuning);
  WorkEstimate work{.expected_units = expected_runs_[stream],
                    .min_units_per_thread = min_runs_per_thread(first.plan.quantity.sampling)};
  std::uint64_t kept_bytes = 0;
  for (const std::size_t query : queries_of(stream)) {
    if (needs_runs_of(stream, query))
      work.unit_limit = std::max(work.unit_limit, query_states()[query].plan.max_run_count());
    kept_bytes += kept_bytes_per_run(query_set_.property(query));
  }
  work.unit_limit += first.pilot_units();
  if (work.expected_units) *work.expected_units += static_cast<double>(first.pilot_units());
  if (request().keep_verdicts)
    work.max_batch_size = max_kept_bytes_per_batch / std::max<std::uint64_t>(kept_bytes, 1);
  return work;
}

Bytes CheckJob::make_payload(WorkStreamId stream, UnitRange units) const {
  if (is_solver_stream(stream))
    return encode(CheckBatch{
        .solver = SolverBatch{later_stream(stream), solver_goal(), request().memory.value_or(UINT64_MAX)}});
  CheckBatch batch{.tuning = first_query_state(stream).tuning};
  if (is_later_stream(stream)) batch.only_query = queries_of(stream).front();
  if (first_query_state(stream).is_piloting()) {
    methods::SchedulerTournament& tournament = batch.tuning->tournament;
    for (std::uint64_t unit = units.first; batch.tuning->is_searching() && unit < units.end(); ++unit)
      batch.trials.push_back(upcoming_trial(tournament, unit - batch.tuning->units));
    tournament.candidates = {};
    tournament.scores = {};
    if (batch.tuning->is_searching()) batch.tuning->learned_scheduler.clear();
    return encode(batch);
  }
  units.first -= first_query_state(stream).pilot_units();
  batch.expected_remaining_runs =
      std::max(expected_runs_[stream].value_or(0) - static_cast<double>(units.first),
               static_cast<double>(units.count));
  std::set<std::uint64_t> segment_ends{units.end()};
  for (const std::size_t query : queries_of(stream)) {
    const QueryState& query_state = query_states()[query];
    const std::uint64_t first = std::max(units.first, query_state.tally.runs());
    batch.watched.push_back(needs_runs_of(stream, query) && first < units.end());
    if (!batch.watched.back()) continue;
    for (std::uint64_t segment_end = first; segment_end < units.end();
         segment_end = query_state.plan.next_look(segment_end))
      segment_ends.insert(segment_end);
  }
  batch.segment_ends.assign(segment_ends.upper_bound(units.first), segment_ends.end());
  return encode(batch);
}

void CheckJob::merge_result(WorkStreamId stream, UnitRange units, ByteView result) {
  if (is_solver_stream(stream)) {
    merge_solver_result(stream, result);
    return;
  }
  make_plans(stream);
  const std::vector<BatchResult> batch_results = decode_batch_results(result);
  const std::vector<std::size_t>& queries = queries_of(stream);
  ensure(units.first == position(stream) && batch_results.size() == queries.size(),
         "a result does not fit its work stream");
  state_.positions[stream] = units.end();
  if (first_query_state(stream).is_piloting()) {
    merge_pilot_result(stream, batch_results.front());
    refresh_stream(stream);
    return;
  }
  units.first -= first_query_state(stream).pilot_units();
  std::set<std::pair<std::uint64_t, std::size_t>> errors;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (!has_runs_in(stream, queries[i])) continue;
    if (const auto run = state_.query_states[queries[i]].merge_result(units, batch_results[i]))
      errors.emplace(*run, i);
  }
  for (const auto& [run, i] : errors) {
    if (query_states()[queries[i]].error.empty())
      record_error(queries[i],
                   batch_results[i].error.empty() ? error_of_run(queries[i], run) : batch_results[i].error,
                   run);
  }
  refresh_stream(stream);
}

void CheckJob::merge_pilot_result(WorkStreamId stream, const BatchResult& batch_result) {
  const std::size_t query = queries_of(stream).front();
  QueryState& query_state = state_.query_states[query];
  if (!query_state.error.empty()) return;
  if (!batch_result.error.empty()) {
    record_error(query, batch_result.error, std::nullopt);
    return;
  }
  if (query_state.tuning->is_searching()) {
    merge_scores(*query_state.tuning, batch_result.scores);
  } else {
    query_state.tuning = batch_result.tuning.value();
  }
  // Once the pilot has finished, plan again: the chosen method determines what a sample is.
  query_state.is_planned = query_state.is_piloting();
  make_plans(stream);
}

std::string CheckJob::error_of_run(std::size_t query, std::uint64_t run) const {
  const std::optional<Diagnostic> error =
      RunReplay(query_set_, {&query, 1}, request().rules, run, {}, {}, query_states()[query].tuning).error();
  if (!error && outdated_test_) return render({.message = "a run was in error"});
  ensure(error.has_value(), "a worker met an error that its run does not have");
  return render(*error);
}

void CheckJob::record_error(std::size_t query, std::string error, std::optional<std::uint64_t> run) {
  const auto is_sampled_first = [&](std::size_t other) { return query_set_.first_solver_work(other) == 0; };
  if (!query_set_.is_sweep() && is_sampled_first(query)) {
    // The progress of the other sampled queries depends on the batch size, so it is not reproducible. Discard
    // it.
    for (std::size_t other = 0; other < query_states().size(); ++other) {
      if (is_sampled_first(other))
        state_.query_states[other].fail(std::string(not_checked_error), std::nullopt);
    }
    result_cache_.clear();
  }
  state_.query_states[query].fail(std::move(error), run);
  is_halted_ = has_only_errors();
}

std::string CheckJob::describe_units(WorkStreamId stream, UnitRange units) const {
  if (is_solver_stream(stream))
    return "the numerical solution of " + query_set_.title(later_stream(stream).queries.front());
  units.first -= std::min(units.first, first_query_state(stream).pilot_units());
  const std::string runs = units.count == 1 ? fmt::format("run {}", units.first)
                                            : fmt::format("runs {} to {}", units.first, units.end() - 1);
  const std::string constants = query_set_.format_constants(queries_of(stream).front());
  return fmt::format("{} of {}{}{}", first_query_state(stream).is_piloting() ? "a pilot" : runs,
                     request().input.model.name, constants.empty() ? "" : " at ", constants);
}

std::uint64_t CheckJob::merged_work() const {
  std::uint64_t units = 0;
  for (WorkStreamId stream = 0; stream < stream_count(); ++stream) units += position(stream);
  return units;
}

JobProgress CheckJob::progress() const {
  JobProgress progress;
  double expected = 0;
  WorkStreamId known = 0;
  bool is_endless = false;
  for (WorkStreamId stream = 0; stream < stream_count(); ++stream) {
    progress.done += runs_counted(stream);
    expected += expected_runs_[stream].value_or(0);
    known += expected_runs_[stream] ? 1 : 0;
    is_endless = is_endless || (!expected_runs_[stream] && runs_counted(stream) > 0);
  }
  // Assume that the streams that have not begun need as many runs as the average of the others.
  if (known > 0 && !is_endless) progress.expected = expected * stream_count() / known;
  return progress;
}

JobStatus CheckJob::status() const {
  if (is_halted_) return JobStatus::Failed;
  return std::ranges::count(query_states(), stats::StopReason::OutOfRuns, &QueryState::stop_reason) > 0
             ? JobStatus::OutOfBudget
             : JobStatus::Answered;
}

}  // namespace assay::smc
