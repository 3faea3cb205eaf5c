#pragma once

#include "kernel/job.h"
#include "kernel/requirements/testgen/testgen_wire.h"

namespace assay::frontends {
struct InstrumentedModel;
}

namespace assay::testgen {

inline constexpr const char* testgen_kind = "testgen";

/// The job of `assay testgen`. It generates either unit tests for modified condition/decision coverage (see
/// mcdc.h), or test sequences, which are runs from the initial state (see sequences.h). For the first, each
/// decision (Boolean expression) of the model is one unit of work. For sequences, the whole search is one
/// unit.
class TestgenJob final : public Job {
 public:
  /// `done` has the results of the units that are already finished. Throws InputError.
  explicit TestgenJob(TestgenRequest request, std::vector<TestBatch> done = {});
  static std::unique_ptr<TestgenJob> restore(std::vector<Table> tables);
  static std::unique_ptr<JobRunner> make_runner(ByteView description);

  const TestgenRequest& request() const { return request_; }
  const frontends::InstrumentedModel& instrumented_model() const { return *instrumented_; }
  const std::vector<TestBatch>& batches() const { return batches_; }
  TestSuite suite() const;
  /// Whether a test violates an invariant, or one of the user's goals was not reached.
  bool has_violation() const;
  /// Discards all tests, so that they are generated again. A migration uses this.
  void forget_results() { batches_.clear(); }

  std::string kind() const override { return testgen_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override;
  WorkStreamId stream_count() const override { return 1; }
  bool is_finished(WorkStreamId) const override { return batches_.size() >= unit_count_; }
  std::uint64_t position(WorkStreamId) const override { return batches_.size(); }
  std::optional<WorkEstimate> estimate_work(WorkStreamId stream) override;
  Bytes make_payload(WorkStreamId, UnitRange) const override { return {}; }
  void merge_result(WorkStreamId stream, UnitRange units, ByteView result) override;
  std::string describe_units(WorkStreamId stream, UnitRange units) const override;
  JobProgress progress() const override { return {batches_.size(), unit_count_}; }
  JobStatus status() const override { return JobStatus::Answered; }
  std::vector<Table> tables() const override;
  std::vector<const Source*> sources() const override;
  JobSummary summary() const override;
  Record json_fields() const override;
  void for_each_csv_row(const RecordVisitor& visit) const override;
  void accept(JobVisitor& visitor) const override;

 private:
  TestgenRequest request_;
  std::shared_ptr<const frontends::InstrumentedModel> instrumented_;
  std::uint64_t unit_count_;
  std::vector<TestBatch> batches_;
};

/// Returns the tests that a job has made so far, or nullopt if it is not a job that makes tests.
std::optional<TestSuite> suite_of(const Job& job);

}  // namespace assay::testgen
