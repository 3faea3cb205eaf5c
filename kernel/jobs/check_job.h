#pragma once

#include <map>
#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/finding.h"

namespace assay::jobs {

/// The job of `assay check`: statistical model checking. It estimates each query by simulation, until the
/// query's stopping rule holds. The first units of a work stream belong to its pilot, if it has one. (A pilot
/// is a preliminary phase that tunes the method.) Each later unit is one run of the model.
class CheckJob final : public Job {
 public:
  /// Throws InputError if the request is invalid. In a sweep, it throws only for errors that occur at every
  /// grid point. An error at some points is recorded in the results of those points.
  explicit CheckJob(const CheckRequest& request);
  static std::unique_ptr<CheckJob> restore(std::vector<Table> tables);

  /// Continues to a tighter precision. Throws InputError if `wanted` is looser than the current one.
  void extend(const stats::Precision& wanted);

  const CheckRequest& request() const { return state_.request; }
  const stats::Precision& precision() const {
    return state_.extension ? *state_.extension : request().goal.precision;
  }
  const CheckSubject& subject() const { return subject_; }
  /// Indexed by query.
  const std::vector<Inquiry>& inquiries() const { return state_.inquiries; }
  /// Indexed by query.
  std::vector<Finding> findings() const;
  std::optional<methods::SchedulerId> scheduler_of(std::size_t question) const {
    return state_.scheduler_of(question);
  }

  /// Whether every query has stopped, and none because its budget of runs was spent.
  bool is_answered() const;
  /// Whether some run has faulted and some property does not mention `fault`.
  bool has_unforeseen_faults() const;

  /// Whether the query's runs were stored by an older release that simulated them differently. Such runs
  /// cannot be replayed.
  bool is_outdated(std::size_t question) const { return why_outdated(question).has_value(); }

  std::string kind() const override { return check_kind; }
  Bytes description() const override { return encode(request()); }
  Bytes identity() const override;
  StrandId strand_count() const override { return static_cast<StrandId>(state_.positions.size()); }
  bool is_finished(StrandId strand) const override;
  std::uint64_t position(StrandId strand) const override { return state_.positions[strand]; }
  std::optional<Outlook> outlook(StrandId strand) override;
  Bytes payload(StrandId strand, UnitRange units) const override;
  void absorb(StrandId strand, UnitRange units, ByteView result) override;
  std::string describe(StrandId strand, UnitRange units) const override;
  Progress progress() const override;
  Ending ending() const override;
  std::vector<Table> tables() const override;
  std::vector<std::string> outdated() const override;
  void discard_outdated() override;

 private:
  explicit CheckJob(CheckState state);

  const std::vector<std::size_t>& questions(StrandId strand) const { return subject_.strands()[strand]; }
  std::uint64_t run_limit() const;
  std::uint64_t runs_counted(StrandId strand) const;
  /// The state of a query before any run.
  Inquiry first_inquiry(std::size_t question) const;
  void validate();
  /// Lowers the queries of one stream. Each member then says what its query estimates, or has its error.
  std::vector<Instance::Member> assess(const std::vector<std::size_t>& asked) const;
  void make_plans(StrandId strand);
  /// Updates the forecast and the cached results after the stream's query states have changed.
  void note_change(StrandId strand);
  std::optional<double> forecast(StrandId strand) const;
  /// The state of the stream's first query. A stream with a pilot has no other query.
  const Inquiry& leader(StrandId strand) const { return inquiries()[questions(strand).front()]; }
  void absorb_pilot(StrandId strand, const Yield& yield);
  std::string error_of_run(std::size_t question, std::uint64_t run) const;
  void record_error(std::size_t question, std::string error, std::optional<std::uint64_t> run);

  /// How this release lowers a query whose stream has already begun.
  const Instance::Member& member_today(std::size_t question) const;
  std::optional<std::string_view> why_outdated(std::size_t question) const;

  CheckState state_;
  CheckSubject subject_;
  bool is_halted_ = false;                        // Outside a sweep, one error stops all queries.
  std::vector<std::optional<double>> forecasts_;  // Indexed by stream.
  mutable FindingCache findings_;
  // Cached, because each entry requires lowering the model.
  mutable std::map<std::size_t, Instance::Member> members_today_;
  // Cached, because finding its number of runs is slow.
  mutable std::optional<stats::Plan> plan_of_probability_;
};

}  // namespace assay::jobs
