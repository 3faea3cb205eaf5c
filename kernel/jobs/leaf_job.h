#pragma once

#include "kernel/jobs/job.h"
#include "kernel/jobs/leaf_wire.h"

namespace assay::jobs {

/// A job whose units are leaves. Its answer is a function of their outcomes, and working that out is what
/// orders the leaves that are missing. So a job that has been edited, or given a larger budget, needs no
/// more than the outcomes of the old one to redo just what has changed.
class LeafJob : public Job {
 public:
  const Allowance& allowance() const { return allowance_; }
  const verify::Docket& docket() const { return docket_; }
  /// Whether any leaf has an outcome that a later start would keep.
  bool has_lasting_work() const;

  void inherit(const LeafJob& earlier);
  /// Plans anew: what is given replaces its allowance, and leaves that were over budget get another try.
  /// Its strands are renumbered.
  void reopen(const Allowance& given);

  StrandId strand_count() const override { return static_cast<StrandId>(strands_.size()); }
  bool is_finished(StrandId strand) const override { return strands_.at(strand).keys.empty(); }
  std::uint64_t position(StrandId strand) const override { return strands_.at(strand).position; }
  std::optional<Outlook> outlook(StrandId strand) override;
  Bytes payload(StrandId strand, UnitRange units) const override;
  void absorb(StrandId strand, UnitRange units, ByteView result) override;
  /// It takes results too, in any order.
  void hear(ByteView news) override;
  std::string describe(StrandId strand, UnitRange units) const override;
  Progress progress() const override;
  std::vector<Table> tables() const override;
  std::vector<std::string> outdated() const override;
  void discard_outdated() override;

 protected:
  /// Makes each task once, for what is wrong with it. Throws InputError.
  void validate() const;
  void restore(LeafState state);

  /// Works out the answer, for the sake of what that orders.
  virtual void order_leaves() const = 0;
  virtual std::vector<Table> answer_tables() const = 0;

  mutable verify::Docket docket_;  // Asking changes only what it has on order.

 private:
  void add_strands();
  /// Of the leaves that have been ordered, by why each is outdated.
  std::map<std::string_view, std::vector<const verify::Docket::Order*>> outdated_leaves() const;

  Allowance allowance_;
  std::vector<LeafStrand> strands_;
  std::size_t open_strands_ = 0;
  std::map<StrandId, double> slowest_leaves_;  // In seconds.
};

/// With the tasks of the job.
std::unique_ptr<Runner> make_leaf_runner(std::vector<verify::TaskEntry> tasks);

}  // namespace assay::jobs
