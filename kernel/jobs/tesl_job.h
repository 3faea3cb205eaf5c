#pragma once

#include "kernel/jobs/job.h"
#include "kernel/jobs/tesl_wire.h"
#include "kernel/tesl/stop.h"

namespace assay::jobs {

inline constexpr const char* tesl_kind = "tesl";

/// The job of `assay tesl`. It executes a TESL file, and expands the levels of states breadth first. Narrow
/// levels are solved in the coordinator. A wide level is expanded and merged by workers, in shards. Only one
/// stream is open at a time, and its results determine the next one.
///
/// Only wide levels are stored. All other state is cheap and deterministic, so `restore` computes it again.
class TeslJob final : public Job {
 public:
  /// Throws InputError if the file cannot be parsed.
  TeslJob(TeslRequest request, std::optional<std::uint64_t> memory);
  static std::unique_ptr<TeslJob> restore(std::vector<Table> tables);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const TeslRequest& request() const { return request_; }
  const tesl::Script& script() const { return script_; }
  const tesl::Session& session() const { return *session_; }
  /// All notices since the start of the TESL file.
  const std::vector<tesl::Notice>& notices() const { return notices_; }
  bool is_answered() const { return phase_ == TeslPhase::Done && !is_set_aside_; }
  bool is_counting() const { return !request_.settings.counted.empty(); }
  tesl::Verdict verdict() const { return is_answered() ? session_->verdict() : tesl::Verdict::Unknown; }
  std::optional<std::uint64_t> memory() const { return memory_; }
  bool has_wide_levels() const { return !wide_levels_.empty(); }
  /// Sets the memory limit if one is given, and retries the work if the job was over budget.
  void reopen(std::optional<std::uint64_t> memory);
  /// Narrow levels are solved in the coordinator's thread, so they must be interruptible. Once `condition`
  /// holds, the job abandons that work, and hands out no more units until it is restored.
  void stop_when(tesl::StopCondition condition) { stop_condition_ = std::move(condition); }
  /// Visits runs until `visit` returns false. Computing their tags can be slow, and must not delay a stop. So
  /// if the job is unfinished or the stop condition holds, this gives up after 0.3 s.
  void for_each_run(const std::function<bool(const tesl::Run&)>& visit) const;

  std::string kind() const override { return tesl_kind; }
  Bytes description() const override { return bytes_of(encode(request_)); }
  Bytes identity() const override;
  StrandId strand_count() const override { return static_cast<StrandId>(positions_.size()); }
  bool is_finished(StrandId strand) const override;
  std::uint64_t position(StrandId strand) const override { return positions_.at(strand); }
  std::optional<Outlook> outlook(StrandId strand) override;
  Bytes payload(StrandId strand, UnitRange units) const override;
  void absorb(StrandId strand, UnitRange units, ByteView result) override;
  std::string describe(StrandId strand, UnitRange units) const override;
  Progress progress() const override;
  Ending ending() const override { return is_over_budget_ ? Ending::OutOfBudget : Ending::Answered; }
  std::vector<Table> tables() const override;
  std::vector<std::string> outdated() const override;
  void discard_outdated() override;

 private:
  const tesl::Solver& solver() const { return session_->solver(); }
  std::uint64_t unit_count() const;
  std::uint64_t spare_memory() const;
  void begin(TeslPhase phase);
  void take_turn();
  void commit_level();
  void give_up();
  void replay();
  void replay_format_1(std::vector<Table>& stored);
  void gather_notices();
  std::string state() const;

  TeslRequest request_;
  tesl::Script script_;
  std::optional<std::uint64_t> memory_;
  std::uint64_t worker_memory_ = UINT64_MAX;
  std::unique_ptr<tesl::Session> session_;
  std::vector<tesl::Notice> notices_;
  tesl::StopCondition stop_condition_;
  bool is_stopped_ = false;
  std::optional<std::string> outdated_;
  bool is_set_aside_ = false;  // The stored work is outdated and cannot be replayed.

  TeslPhase phase_ = TeslPhase::Solve;
  bool is_over_budget_ = false;
  std::vector<std::uint64_t> positions_{0};
  std::uint64_t turns_ = 0;
  // The states of a level are dropped if the session has not read them.
  std::vector<std::shared_ptr<tesl::Level>> wide_levels_;
  std::vector<tesl::Harvest> harvests_;
  tesl::Level next_;
};

/// The tables of a TESL job: the statistics of each level, the counts and the verdicts. A finished job that
/// does not count patterns also lists its first runs.
std::vector<Table> answer_tables(const TeslJob& job);

}  // namespace assay::jobs
