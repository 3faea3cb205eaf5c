#pragma once

#include "kernel/jobs/job.h"
#include "kernel/jobs/tesl_wire.h"
#include "kernel/tesl/stop.h"

namespace assay::jobs {

inline constexpr const char* tesl_kind = "tesl";

/// Carries out a TESL file. It has one open strand at a time, and what that yields settles the next.
///
/// Only wide levels are stored. The rest is cheap and depends on nothing else, so it is done again.
class TeslJob final : public Job {
 public:
  /// Throws InputError.
  TeslJob(TeslRequest request, std::optional<std::uint64_t> memory);
  static std::unique_ptr<TeslJob> restore(std::vector<Table> tables);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const TeslRequest& request() const { return request_; }
  const tesl::Script& script() const { return script_; }
  const tesl::Session& session() const { return *session_; }
  /// From the start of the file.
  const std::vector<tesl::Notice>& notices() const { return notices_; }
  bool is_answered() const { return phase_ == TeslPhase::Done && !is_set_aside_; }
  bool is_counting() const { return !request_.settings.counted.empty(); }
  tesl::Verdict verdict() const { return is_answered() ? session_->verdict() : tesl::Verdict::Unknown; }
  std::optional<std::uint64_t> memory() const { return memory_; }
  bool has_wide_levels() const { return !wide_levels_.empty(); }
  /// Gives it another try if it was over budget, with this budget if there is one.
  void reopen(std::optional<std::uint64_t> memory);
  /// It takes its turns at narrow levels in the coordinator's thread, and gives up the one under way once
  /// this holds. It then wants no more work until it is restored.
  void stop_when(tesl::StopCondition condition) { stop_condition_ = std::move(condition); }
  /// Visits runs until that returns false. Their tags are worked out again, which must not hold up a stop, so
  /// after one it visits only those that take a moment.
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
  bool is_set_aside_ = false;  // Its stored work is outdated, and cannot even be replayed.

  TeslPhase phase_ = TeslPhase::Solve;
  bool is_over_budget_ = false;
  std::vector<std::uint64_t> positions_{0};
  std::uint64_t turns_ = 0;
  std::vector<std::shared_ptr<tesl::Level>> wide_levels_;  // Without the states that no turn has read.
  std::vector<tesl::Harvest> harvests_;
  tesl::Level next_;
};

/// The figures of each level, the counts, the verdicts, and once it is answered its first runs.
std::vector<Table> answer_tables(const TeslJob& job);

}  // namespace assay::jobs
