// Opens a testgen job of format 1. If there is any reason why its tests are outdated, all of them are
// generated again.

#include <algorithm>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/migration/format_1.h"
#include "kernel/requirements/testgen/testgen_job.h"

namespace assay::format_1 {
namespace {

class TestgenMigration final : public JobMigration {
 public:
  explicit TestgenMigration(testgen::TestgenJob& job) : job_(job) {}

  std::vector<std::string> outdated_reasons() const override {
    if (job_.batches().empty()) return {};
    const ir::Model& model = job_.instrumented_model().model;
    const testgen::TestBatch& first = job_.batches().front();
    const auto has_proof = [](const testgen::TestBatch& batch) {
      return std::ranges::any_of(batch.gaps, &testgen::CoverageGap::is_proven);
    };
    const auto is_unbroken = [](const testgen::ClosestApproach& approach) { return approach.margin > 0; };
    std::vector<std::string> reasons;
    if (model.has_adaptive_integration())
      reasons.emplace_back("the tests expect the values of flows that were integrated without error control");
    if (std::ranges::any_of(job_.batches(), has_proof) &&
        std::ranges::count(model.variables, ir::Type::Real, &ir::Variable::type) > 0)
      reasons.emplace_back(
          "what was called impossible to cover took reals as exact, and `time` as ending after 2^31 ticks");
    if (std::ranges::any_of(first.approaches, is_unbroken) ||
        (!job_.request().goals.empty() && !first.gaps.empty()))
      reasons.emplace_back("no plain runs were tried for the goals and invariants");
    return reasons;
  }

  void finish() override {
    if (!outdated_reasons().empty()) job_.forget_results();
  }

 private:
  testgen::TestgenJob& job_;
};

}  // namespace

OpenedJob open_testgen_job(std::vector<Table> tables) {
  std::unique_ptr<testgen::TestgenJob> job = testgen::TestgenJob::restore(std::move(tables));
  auto migration = std::make_unique<TestgenMigration>(*job);
  return {std::move(job), std::move(migration)};
}

}  // namespace assay::format_1
