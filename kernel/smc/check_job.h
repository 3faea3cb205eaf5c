#pragma once

#include <functional>
#include <set>

#include "kernel/smc/check_wire.h"
#include "kernel/smc/query_result.h"
#include "kernel/smc/query_set.h"

namespace assay::smc {

/// The job of `assay check`. It estimates each query by simulation until the query's stopping rule holds, or
/// has the numerical engine solve it (see solver_state.h). The first units of a work stream belong to its
/// pilot, if it has one. (A pilot is a preliminary phase that tunes the method.) Each later unit is one run
/// of the model.
class CheckJob final : public Job {
 public:
  /// Throws InputError if the request is invalid. In a sweep, it throws only for errors that occur at every
  /// grid point. An error at some points is recorded in the results of those points.
  explicit CheckJob(const CheckRequest& request);
  static std::unique_ptr<CheckJob> restore(std::vector<Table> tables);

  /// Continues to a tighter precision. Throws InputError if `wanted` is looser than the current one.
  void extend_to(const stats::Precision& wanted);

  const CheckRequest& request() const { return state_.request; }
  const stats::Precision& precision() const {
    return state_.extension ? *state_.extension : request().goal.precision;
  }
  const QuerySet& query_set() const { return query_set_; }
  /// Indexed by query.
  const std::vector<QueryState>& query_states() const { return state_.query_states; }
  /// Indexed by query.
  std::vector<QueryResult> results() const;
  /// The reference is valid until the job changes.
  const QueryResult& result(std::size_t query) const {
    return result_cache_.at(query_set_, query_states(), query);
  }
  std::optional<methods::SchedulerId> scheduler_of(std::size_t query) const {
    return state_.scheduler_of(query);
  }

  /// Whether every query has stopped, and none because its budget of runs was spent.
  bool is_answered() const;
  /// Whether some run has faulted and some property does not mention `fault`.
  bool has_unexpected_faults() const;

  /// Whether the query's runs were stored by an older release that simulated them differently. Such runs
  /// cannot be replayed.
  bool is_outdated(std::size_t query) const { return outdated_test_ && outdated_test_(query); }
  /// Lowers the queries of one stream. Each member then says what its query estimates, or has its error.
  std::vector<QueryGroup::Member> analyze_queries(const std::vector<std::size_t>& queries) const;

  // A migration uses the next three.

  /// Says that an older release made the job's runs and those of its journal, and supplies `is_outdated`. An
  /// empty test says that all runs are valid for this release again.
  void set_outdated_test(std::function<bool(std::size_t query)> test) { outdated_test_ = std::move(test); }
  void set_relevant_steps(std::size_t query, std::optional<logic::RelevantSteps> steps) {
    state_.query_states[query].relevant_steps = steps;
  }
  /// Resets the queries, so that they are sampled again.
  void forget_results(const std::set<std::size_t>& queries);

  std::string kind() const override { return check_kind; }
  JobTraits traits() const override {
    return {{"run", "runs"}, {.epsilon = true, .runs = true, .memory = true}};
  }
  Bytes description() const override { return encode(request()); }
  Bytes identity() const override;
  WorkStreamId stream_count() const override { return static_cast<WorkStreamId>(state_.positions.size()); }
  bool is_finished(WorkStreamId stream) const override;
  std::uint64_t position(WorkStreamId stream) const override { return state_.positions[stream]; }
  std::optional<WorkEstimate> estimate_work(WorkStreamId stream) override;
  std::vector<WorkStreamId> dependents_of(WorkStreamId stream) const override;
  Bytes make_payload(WorkStreamId stream, UnitRange units) const override;
  void merge_result(WorkStreamId stream, UnitRange units, ByteView result) override;
  void receive_progress(ByteView news) override;
  std::string describe_units(WorkStreamId stream, UnitRange units) const override;
  JobProgress progress() const override;
  /// The stages of pilots and the trials of schedulers count too.
  std::uint64_t merged_work() const override;
  JobStatus status() const override;
  std::vector<Table> tables() const override;
  Termination termination() const override;
  /// Even with no run, the result file keeps the seed that was drawn.
  bool has_reusable_work() const override { return true; }
  bool is_replanned_by(const JobExtension& extension) const override;
  std::optional<std::string> extend(const JobExtension& extension) override;
  /// A campaign of an older release, which could only sample, continues under the command that made it.
  bool can_continue(const Job& stored) const override;
  BudgetOptions budget() const override { return {.memory = request().memory}; }
  std::vector<const Source*> sources() const override;
  JobSummary summary() const override;
  Record json_fields() const override;
  void for_each_csv_row(const RecordVisitor& visit) const override;
  void accept(JobVisitor& visitor) const override;

 private:
  explicit CheckJob(CheckState state);

  const std::vector<std::size_t>& queries_of(WorkStreamId stream) const {
    return is_later_stream(stream) ? later_stream(stream).queries : query_set_.streams()[stream];
  }
  /// Whether a query of the stream takes its runs. It does not if it has moved on to a later stream.
  bool has_runs_in(WorkStreamId stream, std::size_t query) const {
    return !is_solver_stream(stream) &&
           is_later_stream(stream) == query_states()[query].has_turned_to_rare_method();
  }
  bool needs_runs_of(WorkStreamId stream, std::size_t query) const {
    return has_runs_in(stream, query) && query_states()[query].is_active();
  }
  std::uint64_t run_limit() const;
  std::uint64_t runs_counted(WorkStreamId stream) const;
  /// The state of a query before any run.
  QueryState initial_query_state(std::size_t query) const;
  void validate();
  WorkStreamId first_stream_count() const { return static_cast<WorkStreamId>(query_set_.streams().size()); }
  bool has_only_errors() const;
  void make_plans(WorkStreamId stream);
  /// Updates the forecast and the cached results after the stream's query states have changed.
  void refresh_stream(WorkStreamId stream);
  std::optional<double> expected_runs(WorkStreamId stream) const;
  /// The state of the stream's first query. A stream with a pilot has no other query.
  const QueryState& first_query_state(WorkStreamId stream) const;
  void merge_pilot_result(WorkStreamId stream, const BatchResult& batch_result);
  std::string error_of_run(std::size_t query, std::uint64_t run) const;
  void record_error(std::size_t query, std::string error, std::optional<std::uint64_t> run);

  // These are in check_solving.cpp.
  bool is_later_stream(WorkStreamId stream) const { return stream >= first_stream_count(); }
  bool is_solver_stream(WorkStreamId stream) const {
    return is_later_stream(stream) && later_stream(stream).max_work > 0;
  }
  const LaterStream& later_stream(WorkStreamId stream) const {
    return state_.later_streams[stream - first_stream_count()];
  }
  void add_solver_task(std::vector<std::size_t> queries, double max_work);
  void add_first_solver_tasks();
  void add_later_stream(LaterStream stream);
  void grant_solver_turn(std::size_t query);
  void turn_to_rare_method(std::size_t query);
  numeric::PrecisionGoal solver_goal() const;
  void extend_solution(std::size_t query);
  void merge_solver_result(WorkStreamId stream, ByteView result);
  void merge_solution(std::size_t query, numeric::Solution solution);

  CheckState state_;
  QuerySet query_set_;
  bool is_halted_ = false;                            // Every query has an error, and this is no sweep.
  std::vector<std::optional<double>> expected_runs_;  // Indexed by stream.
  mutable QueryResultCache result_cache_;
  std::function<bool(std::size_t)> outdated_test_;  // Set only while the job has runs of an older release.
  // Cached, because finding its number of runs is slow.
  mutable std::optional<stats::SamplingPlan> probability_plan_;
};

}  // namespace assay::smc
