#pragma once

#include "kernel/jobs/job.h"
#include "kernel/jobs/leaf_wire.h"

namespace assay::jobs {

/// The base class of the verify and argue jobs. Each unit is a leaf: one part of a verification task. The
/// job's answer is a function of the leaves' results, and evaluating that function requests the leaves that
/// are still missing. So after an edit, or with a larger budget, a job needs only the old job's results in
/// order to compute just what has changed.
class LeafJob : public Job {
 public:
  const Allowance& allowance() const { return allowance_; }
  const verify::Docket& docket() const { return docket_; }
  /// Whether any leaf has a result that a later start of the job would reuse.
  bool has_lasting_work() const;

  /// Takes over the leaf results of an earlier version of this job, and plans again.
  void inherit(const LeafJob& earlier);
  /// Plans the job again. Each limit that is set in `given` replaces the current one, and the leaves that
  /// were over budget are tried again. This renumbers the streams.
  void reopen(const Allowance& given);

  StrandId strand_count() const override { return static_cast<StrandId>(strands_.size()); }
  bool is_finished(StrandId strand) const override { return strands_.at(strand).keys.empty(); }
  std::uint64_t position(StrandId strand) const override { return strands_.at(strand).position; }
  std::optional<Outlook> outlook(StrandId strand) override;
  Bytes payload(StrandId strand, UnitRange units) const override;
  void absorb(StrandId strand, UnitRange units, ByteView result) override;
  /// A report has the same encoding as a result, so this also accepts results, in any order.
  void hear(ByteView news) override;
  std::string describe(StrandId strand, UnitRange units) const override;
  Progress progress() const override;
  std::vector<Table> tables() const override;
  std::vector<std::string> outdated() const override;
  void discard_outdated() override;

 protected:
  /// Builds each task once, only to find its errors. Throws InputError.
  void validate() const;
  void restore(LeafState state);

  /// Evaluates the answer only for its side effect, which is to request the missing leaves.
  virtual void order_leaves() const = 0;
  virtual std::vector<Table> answer_tables() const = 0;

  mutable verify::Docket docket_;  // Mutable, because evaluating the answer records requests in it.

 private:
  void add_strands();
  /// The requested leaves that are outdated, grouped by the reason.
  std::map<std::string_view, std::vector<const verify::Docket::Order*>> outdated_leaves() const;

  Allowance allowance_;
  std::vector<LeafStrand> strands_;
  std::size_t open_strands_ = 0;
  std::map<StrandId, double> slowest_leaves_;  // The time of each stream's slowest leaf so far.
};

/// Makes the worker's side of a LeafJob. `tasks` must be the job's tasks, in the same order.
std::unique_ptr<Runner> make_leaf_runner(std::vector<verify::TaskEntry> tasks);

}  // namespace assay::jobs
