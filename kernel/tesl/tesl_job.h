#pragma once

#include "kernel/job.h"
#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/tesl_wire.h"
#include "kernel/tesl/wide_levels.h"

namespace assay::tesl {

inline constexpr const char* tesl_kind = "tesl";

/// The job of `assay tesl`. Its *session* executes the parsed TESL file (the *script*), and explores its
/// states breadth first. A *level* is the set of states after some number of *instants* (steps), and is
/// partitioned into *shards* by their hash. A *narrow* level has few states, and the coordinator expands it
/// itself. A *wide* level is expanded by a group of workers.
///
/// Each work stream has one unit, whose task is a TeslPhase. Only one stream is open at a time, and its
/// result determines the next one.
///
/// Only wide levels are stored. All other state is cheap and deterministic, so `restore` computes it again.
class TeslJob : public Job {
 public:
  /// Throws InputError if the file cannot be parsed.
  TeslJob(TeslRequest request, std::optional<std::uint64_t> memory);
  static std::unique_ptr<TeslJob> restore(StoredTeslJob stored);
  static std::unique_ptr<JobRunner> make_runner(ByteView description);

  const TeslRequest& request() const { return request_; }
  const TeslScript& script() const { return script_; }
  const TeslSession& session() const { return *session_; }
  bool is_answered() const { return state_.phase == TeslPhase::Done; }
  bool is_counting() const { return !request_.settings.counted_clocks.empty(); }
  TeslVerdict verdict() const { return is_answered() ? session_->verdict() : TeslVerdict::Unknown; }
  BudgetOptions budget() const override { return {.memory = state_.memory}; }
  /// Narrow levels are not stored, so only wide ones count.
  bool has_reusable_work() const override { return !state_.wide_levels.empty(); }
  std::optional<std::string> extend(const JobExtension& extension) override;
  /// Narrow levels are solved in the coordinator's thread, so they must be interruptible. Once `condition`
  /// holds, the job abandons that work, and hands out no more units until it is restored.
  void set_stop_condition(const StopCondition& condition) override { stop_condition_ = condition; }
  /// Visits runs until `visit` returns false. Computing their tags (the numeric values of the clocks) can be
  /// slow, and must not delay a stop. So if the job is unfinished or the stop condition holds, this gives up
  /// after 0.3 s.
  void for_each_run(const std::function<bool(const TeslRun&)>& visit) const;

  std::string kind() const override { return tesl_kind; }
  JobTraits traits() const override { return {{"instant", "levels"}, {.memory = true}}; }
  Bytes description() const override { return bytes_of(encode(request_)); }
  Bytes identity() const override;
  WorkStreamId stream_count() const override { return static_cast<WorkStreamId>(state_.positions.size()); }
  bool is_finished(WorkStreamId stream) const override;
  std::uint64_t position(WorkStreamId stream) const override { return state_.positions.at(stream); }
  std::optional<WorkEstimate> estimate_work(WorkStreamId stream) override;
  Bytes make_payload(WorkStreamId stream, UnitRange units) const override;
  void merge_result(WorkStreamId stream, UnitRange units, ByteView result) override;
  std::string describe_units(WorkStreamId stream, UnitRange units) const override;
  JobProgress progress() const override;
  JobStatus status() const override {
    return state_.is_over_budget ? JobStatus::OutOfBudget : JobStatus::Answered;
  }
  std::vector<Table> tables() const override;
  std::vector<const Source*> sources() const override;
  JobSummary summary() const override;
  Record json_fields() const override;
  Record long_json_fields() const override;
  void for_each_csv_row(const RecordVisitor& visit) const override;
  void accept(JobVisitor& visitor) const override;
  std::span<const Notice> notices() const override { return notices_; }

 protected:
  // kernel/migration uses these to convert the jobs of older result files.
  const PrefixSolver& solver() const { return session_->solver(); }
  TeslJobState& state() { return state_; }
  void begin_phase(TeslPhase phase);
  /// Gives the solver the next of the stored levels.
  void commit_level(PrefixLevel level);
  /// Computes the session again from the state.
  void replay();

 private:
  std::uint64_t remaining_memory() const;
  void advance_session();
  void request_expansion();
  void mark_over_budget();
  void collect_notices();

  TeslRequest request_;
  TeslScript script_;
  TeslJobState state_;
  std::unique_ptr<TeslSession> session_;
  std::vector<Notice> notices_;
  StopCondition stop_condition_;
  bool is_stopped_ = false;
  WideLevelRequest wide_request_;
  std::size_t committed_count_ = 0;
  std::weak_ptr<const PrefixLevel> last_committed_;
  std::optional<std::size_t> base_level_;  // The stored level whose states are kept only for `wide_request_`.
};

/// The tables of a TESL job: the statistics of each level, the counts and the verdicts. A finished job that
/// does not count *patterns* (the different ways in which some chosen clocks can tick) also lists its first
/// runs.
std::vector<Table> make_tesl_tables(const TeslJob& job);

}  // namespace assay::tesl
