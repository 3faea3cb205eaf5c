#pragma once

#include "kernel/jobs/job.h"
#include "kernel/jobs/testgen_wire.h"

namespace assay::front {
struct Anatomy;
}

namespace assay::jobs {

inline constexpr const char* testgen_kind = "testgen";

/// The job of `assay testgen`. For MC/DC tests, each decision of the model is one unit. For test sequences,
/// the whole search is one unit.
class TestgenJob final : public Job {
 public:
  /// `done` has the results of the units that are already finished. Throws InputError.
  explicit TestgenJob(TestgenRequest request, std::vector<testgen::Batch> done = {});
  static std::unique_ptr<TestgenJob> restore(std::vector<Table> tables);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const TestgenRequest& request() const { return request_; }
  const front::Anatomy& anatomy() const { return *anatomy_; }
  const std::vector<testgen::Batch>& batches() const { return batches_; }
  testgen::Suite suite() const;
  /// Whether a test violates an invariant, or one of the user's goals was not reached.
  bool has_bad_news() const;

  std::string kind() const override { return testgen_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override;
  StrandId strand_count() const override { return 1; }
  bool is_finished(StrandId) const override { return batches_.size() >= units_; }
  std::uint64_t position(StrandId) const override { return batches_.size(); }
  std::optional<Outlook> outlook(StrandId strand) override;
  Bytes payload(StrandId, UnitRange) const override { return {}; }
  void absorb(StrandId strand, UnitRange units, ByteView result) override;
  std::string describe(StrandId strand, UnitRange units) const override;
  Progress progress() const override { return {batches_.size(), units_}; }
  Ending ending() const override { return Ending::Answered; }
  std::vector<Table> tables() const override;
  std::vector<std::string> outdated() const override;
  void discard_outdated() override;

 private:
  TestgenRequest request_;
  std::shared_ptr<const front::Anatomy> anatomy_;
  std::uint64_t units_;
  std::vector<testgen::Batch> batches_;
};

}  // namespace assay::jobs
