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

  /// Whether its runs were stored by a release in which they would go otherwise, so that none can be
  /// replayed.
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
  /// As it is before any run.
  Inquiry first_inquiry(std::size_t question) const;
  void validate();
  /// What each question is about, or why it cannot be asked.
  std::vector<Instance::Member> assess(const std::vector<std::size_t>& asked) const;
  void make_plans(StrandId strand);
  /// Brings up to date what follows from the strand's inquiries.
  void note_change(StrandId strand);
  std::optional<double> forecast(StrandId strand) const;
  /// The first of its questions, which is the only one if it has a pilot.
  const Inquiry& leader(StrandId strand) const { return inquiries()[questions(strand).front()]; }
  void absorb_pilot(StrandId strand, const Yield& yield);
  std::string error_of_run(std::size_t question, std::uint64_t run) const;
  void record_error(std::size_t question, std::string error, std::optional<std::uint64_t> run);

  /// What this release makes of a question whose strand has begun.
  const Instance::Member& member_today(std::size_t question) const;
  std::optional<std::string_view> why_outdated(std::size_t question) const;

  CheckState state_;
  CheckSubject subject_;
  bool is_halted_ = false;                        // Outside a sweep, an error stops everything.
  std::vector<std::optional<double>> forecasts_;  // By strand.
  mutable FindingCache findings_;
  mutable std::map<std::size_t, Instance::Member> members_today_;  // They take a lowering of the model.
  mutable std::optional<stats::Plan> plan_of_probability_;  // Finding its number of runs takes a while.
};

}  // namespace assay::jobs
