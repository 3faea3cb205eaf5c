#pragma once

#include <map>
#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/finding.h"

namespace assay::jobs {

/// Estimates properties by simulation. The units of a strand are those of its pilot, if it has one, and then
/// the runs of its model.
class CheckJob final : public Job {
 public:
  /// Throws InputError. In a sweep, it does so only for what is wrong at every point; an error at some
  /// points is recorded with their results.
  explicit CheckJob(const CheckRequest& request);
  static std::unique_ptr<CheckJob> restore(std::vector<Table> tables);

  /// From now on, aims at a tighter precision. Throws InputError if it is not tighter.
  void extend(const stats::Precision& wanted);

  const CheckRequest& request() const { return state_.request; }
  const stats::Precision& precision() const {
    return state_.extension ? *state_.extension : request().goal.precision;
  }
  const CheckSubject& subject() const { return subject_; }
  /// By question.
  const std::vector<Inquiry>& inquiries() const { return state_.inquiries; }
  /// By question.
  std::vector<Finding> findings() const;
  std::optional<methods::SchedulerId> scheduler_of(std::size_t question) const {
    return state_.scheduler_of(question);
  }

  /// Whether no result is short of its goal for want of runs.
  bool is_answered() const;
  /// Whether runs have faulted, unless every property speaks of that.
  bool has_unforeseen_faults() const;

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

 private:
  explicit CheckJob(CheckState state);

  const std::vector<std::size_t>& questions(StrandId strand) const { return subject_.strands()[strand]; }
  std::uint64_t run_limit() const;
  std::uint64_t runs_counted(StrandId strand) const;
  void validate();
  /// What each question is about, or why it cannot be asked.
  std::vector<Instance::Member> assess(const std::vector<std::size_t>& asked) const;
  void make_plans(StrandId strand);
  std::optional<double> forecast(StrandId strand) const;
  /// The first of its questions, which is the only one if it has a pilot.
  const Inquiry& leader(StrandId strand) const { return inquiries()[questions(strand).front()]; }
  void absorb_pilot(StrandId strand, const Yield& yield);
  std::string error_of_run(std::size_t question, std::uint64_t run) const;
  void record_error(std::size_t question, std::string error, std::optional<std::uint64_t> run);

  CheckState state_;
  CheckSubject subject_;
  bool is_halted_ = false;                                     // Outside a sweep, an error stops everything.
  std::vector<std::optional<double>> forecasts_;               // By strand.
  mutable std::map<std::size_t, Finding> finished_compounds_;  // Each takes a lowering of the model.
};

}  // namespace assay::jobs
