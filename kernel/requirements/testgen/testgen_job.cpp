#include "kernel/requirements/testgen/testgen_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/testgen/driver_inputs.h"
#include "kernel/requirements/testgen/mcdc.h"
#include "kernel/requirements/testgen/sequences.h"
#include "kernel/requirements/testgen/testgen_result.h"
#include "kernel/support/checksum.h"
#include "kernel/support/option.h"

namespace assay::testgen {
namespace {

using frontends::InstrumentedModel;

constexpr std::uint64_t decisions_per_thread = 16;

InstrumentedModel instrument_for_request(const TestgenRequest& request) {
  std::vector<Span> clauses;
  for (const auto& [option, texts] : {std::pair(name_of(Option::Goal), &request.goals),
                                      {name_of(Option::Closest), &request.invariants},
                                      {name_of(Option::Assume), &request.assumptions}}) {
    for (const std::string& text : *texts) {
      const bool is_sentence =
          text.starts_with("always ") || text.starts_with("never ") || text.starts_with("eventually ");
      clauses.push_back(whole_span({option, is_sentence ? "requirement " + text : text}));
    }
  }
  return languages::instrument_script(request.input, request.component, std::move(clauses));
}

SequencePlan sequence_plan_for(const TestgenRequest& request, InstrumentedModel& instrumented) {
  SequencePlan plan = plan_sequences(
      instrumented, {request.goals.size(), request.invariants.size(), request.assumptions.size()});
  if (request.driver.cases.empty()) return plan;
  plan.space.drivers = driver_inputs_for(
      instrumented, request.component, languages::instrument_script(request.input, request.driver.component),
      request.driver, languages::instrument_script(request.input, ""));
  return plan;
}

class TestgenRunner final : public JobRunner {
 public:
  explicit TestgenRunner(TestgenRequest request)
      : request_(std::move(request)), instrumented_(instrument_for_request(request_)) {}

  void prepare(WorkStreamId, ByteView) override {}

  Bytes run(UnitRange units, ByteView, const WorkerContext& context) override {
    const smt::SolverBudget solver_budget{request_.effort, &context.cancelled};
    std::vector<TestBatch> batches(units.count);
    if (request_.wants_sequences) {
      InstrumentedModel instrumented = instrumented_;
      const SequencePlan plan = sequence_plan_for(request_, instrumented);
      statespace::ReplayLog log(context.group.checkpoints,
                                fmt::format("sequences {:x}", checksum(encode(request_))), context.cancelled);
      batches.front() = make_sequences(instrumented, plan, request_.seed, request_.depth, solver_budget, log);
      log.discard();
      return encode(batches);
    }
    generators_.resize(context.team.size());
    std::atomic<std::size_t> next{0};
    context.team.run([&](unsigned thread) {
      for (std::size_t i = next++; i < batches.size() && !context.cancelled; i = next++) {
        if (!generators_[thread]) generators_[thread] = std::make_unique<McdcGenerator>(instrumented_);
        batches[i] = generators_[thread]->cover(units.first + i, solver_budget);
      }
    });
    return encode(batches);
  }

 private:
  TestgenRequest request_;
  InstrumentedModel instrumented_;
  std::vector<std::unique_ptr<McdcGenerator>> generators_;  // One for each thread.
};

}  // namespace

TestgenJob::TestgenJob(TestgenRequest request, std::vector<TestBatch> done)
    : request_(std::move(request)),
      instrumented_(std::make_shared<const InstrumentedModel>(instrument_for_request(request_))),
      unit_count_(request_.wants_sequences ? 1 : instrumented_->decisions.size()),
      batches_(std::move(done)) {
  if (!request_.wants_sequences || !batches_.empty()) return;
  InstrumentedModel trial = *instrumented_;
  sequence_plan_for(request_, trial);  // Called only to throw its input errors early.
}

std::unique_ptr<TestgenJob> TestgenJob::restore(std::vector<Table> tables) {
  return std::make_unique<TestgenJob>(
      decode_testgen_request(cells_of<std::uint8_t>(tables, "resume/job", "state")),
      decode_test_batches(cells_of<std::uint8_t>(tables, "resume/tests", "state")));
}

std::unique_ptr<JobRunner> TestgenJob::make_runner(ByteView description) {
  return std::make_unique<TestgenRunner>(decode_testgen_request(description));
}

TestSuite TestgenJob::suite() const {
  TestSuite suite{request_.component};
  for (const TestBatch& batch : batches_) {
    for (const auto* tests : {&batch.tests, &batch.boundary_tests})
      std::ranges::copy(*tests, std::back_inserter(suite.cases));
  }
  return suite;
}

bool TestgenJob::has_violation() const {
  return std::ranges::any_of(batches_, [&](const TestBatch& batch) {
    return (!request_.goals.empty() && !batch.gaps.empty()) ||
           std::ranges::count(batch.approaches, 0, &ClosestApproach::margin) > 0;
  });
}

Bytes TestgenJob::identity() const {
  TestgenRequest canonical = request_;
  canonical.input.clear_file_names();
  return encode(canonical);
}

std::optional<WorkEstimate> TestgenJob::estimate_work(WorkStreamId stream) {
  if (is_finished(stream)) return std::nullopt;
  return WorkEstimate{.unit_limit = unit_count_, .long_units_per_thread = decisions_per_thread};
}

void TestgenJob::merge_result(WorkStreamId, UnitRange, ByteView result) {
  std::ranges::move(decode_test_batches(result), std::back_inserter(batches_));
}

std::string TestgenJob::describe_units(WorkStreamId, UnitRange units) const {
  if (request_.wants_sequences) return "the sequences";
  return fmt::format("the decisions from {} on",
                     format_location(instrumented_->decisions.at(units.first).span));
}

std::vector<Table> TestgenJob::tables() const {
  return {test_batch_fields().table("results", batches_),
          source_table("model", request_.input.model),
          {"resume/job", {{"state", description()}}},
          {"resume/tests", {{"state", encode(batches_)}}}};
}

std::optional<TestSuite> suite_of(const Job& job) {
  const auto* generator = dynamic_cast<const TestgenJob*>(&job);
  return generator != nullptr ? std::optional(generator->suite()) : std::nullopt;
}

}  // namespace assay::testgen
