#include "kernel/jobs/testgen_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/languages/languages.h"
#include "kernel/testgen/leads.h"
#include "kernel/testgen/mcdc.h"
#include "kernel/testgen/sequences.h"

namespace assay::jobs {
namespace {

using front::Anatomy;
using testgen::Batch;

constexpr std::uint64_t decisions_per_thread = 16;

Anatomy anatomy_for(const TestgenRequest& request) {
  std::vector<Span> clauses;
  for (const auto& [option, texts] : {std::pair("--goal", &request.goals),
                                      {"--closest", &request.invariants},
                                      {"--assume", &request.assumptions}}) {
    for (const std::string& text : *texts) {
      const bool is_sentence =
          text.starts_with("always ") || text.starts_with("never ") || text.starts_with("eventually ");
      clauses.push_back(whole({option, is_sentence ? "requirement " + text : text}));
    }
  }
  return languages::dissect_script(request.input, request.component, std::move(clauses));
}

testgen::Errand errand_for(const TestgenRequest& request, Anatomy& anatomy) {
  testgen::Errand errand = testgen::plan_errand(
      anatomy, {request.goals.size(), request.invariants.size(), request.assumptions.size()});
  if (request.driver.cases.empty()) return errand;
  errand.terrain.leads = leads_for(anatomy, request.component,
                                   languages::dissect_script(request.input, request.driver.component),
                                   request.driver, languages::dissect_script(request.input, ""));
  return errand;
}

class TestgenRunner final : public Runner {
 public:
  explicit TestgenRunner(TestgenRequest request)
      : request_(std::move(request)), anatomy_(anatomy_for(request_)) {}

  void prepare(StrandId, ByteView) override {}

  Bytes run(UnitRange units, ByteView, const Means& means) override {
    const smt::Patience patience{request_.effort, &means.cancelled};
    std::vector<Batch> batches(units.count);
    if (request_.wants_sequences) {
      Anatomy anatomy = anatomy_;
      const testgen::Errand errand = errand_for(request_, anatomy);
      batches.front() = make_sequences(anatomy, errand, request_.seed, request_.depth, patience);
      return encode(batches);
    }
    generators_.resize(means.team.size());
    std::atomic<std::size_t> next{0};
    means.team.run([&](unsigned thread) {
      for (std::size_t i = next++; i < batches.size() && !means.cancelled; i = next++) {
        if (!generators_[thread]) generators_[thread] = std::make_unique<testgen::McdcGenerator>(anatomy_);
        batches[i] = generators_[thread]->cover(units.first + i, patience);
      }
    });
    return encode(batches);
  }

 private:
  TestgenRequest request_;
  Anatomy anatomy_;
  std::vector<std::unique_ptr<testgen::McdcGenerator>> generators_;  // One for each thread.
};

}  // namespace

TestgenJob::TestgenJob(TestgenRequest request, std::vector<Batch> done)
    : request_(std::move(request)),
      anatomy_(std::make_shared<const Anatomy>(anatomy_for(request_))),
      units_(request_.wants_sequences ? 1 : anatomy_->decisions.size()),
      batches_(std::move(done)) {
  if (!request_.wants_sequences || !batches_.empty()) return;
  Anatomy trial = *anatomy_;
  errand_for(request_, trial);  // Called only to throw its input errors early.
}

std::unique_ptr<TestgenJob> TestgenJob::restore(std::vector<Table> tables) {
  return std::make_unique<TestgenJob>(
      decode_testgen_request(cells_of<std::uint8_t>(tables, "resume/job", "state")),
      decode_batches(cells_of<std::uint8_t>(tables, "resume/tests", "state")));
}

std::unique_ptr<Runner> TestgenJob::make_runner(ByteView description) {
  return std::make_unique<TestgenRunner>(decode_testgen_request(description));
}

testgen::Suite TestgenJob::suite() const {
  testgen::Suite suite{request_.component};
  for (const Batch& batch : batches_) {
    for (const auto* tests : {&batch.tests, &batch.boundary_tests})
      std::ranges::copy(*tests, std::back_inserter(suite.cases));
  }
  return suite;
}

bool TestgenJob::has_bad_news() const {
  return std::ranges::any_of(batches_, [&](const Batch& batch) {
    return (!request_.goals.empty() && !batch.gaps.empty()) ||
           std::ranges::count(batch.approaches, 0, &testgen::Approach::margin) > 0;
  });
}

std::vector<std::string> TestgenJob::outdated() const {
  if (!predates(2) || batches_.empty()) return {};
  const ir::Model& model = anatomy_->model;
  const Batch& first = batches_.front();
  const auto has_proof = [](const Batch& batch) {
    return std::ranges::any_of(batch.gaps, &testgen::Gap::is_proven);
  };
  const auto is_unbroken = [](const testgen::Approach& approach) { return approach.margin > 0; };
  std::vector<std::string> reasons;
  if (model.script->refines_flows)
    reasons.emplace_back("the tests expect the values of flows that were integrated without error control");
  if (std::ranges::any_of(batches_, has_proof) &&
      std::ranges::count(model.variables, ir::Type::Real, &ir::Variable::type) > 0)
    reasons.emplace_back(
        "what was called impossible to cover took reals as exact, and `time` as ending after 2^31 ticks");
  if (std::ranges::any_of(first.approaches, is_unbroken) || (!request_.goals.empty() && !first.gaps.empty()))
    reasons.emplace_back("no plain runs were tried for the goals and invariants");
  return reasons;
}

void TestgenJob::discard_outdated() {
  if (!outdated().empty()) batches_.clear();
}

Bytes TestgenJob::identity() const {
  TestgenRequest essence = request_;
  essence.input.forget_file_names();
  return encode(essence);
}

std::optional<Outlook> TestgenJob::outlook(StrandId strand) {
  if (is_finished(strand)) return std::nullopt;
  return Outlook{.limit = units_, .long_units_per_thread = decisions_per_thread};
}

void TestgenJob::absorb(StrandId, UnitRange, ByteView result) {
  std::ranges::move(decode_batches(result), std::back_inserter(batches_));
}

std::string TestgenJob::describe(StrandId, UnitRange units) const {
  if (request_.wants_sequences) return "the sequences";
  return fmt::format("the decisions from {} on", locate(anatomy_->decisions.at(units.first).span));
}

std::vector<Table> TestgenJob::tables() const {
  const auto text = [&](const char* name, std::string testgen::Heading::* field) {
    return column_of(name, batches_, [&](const Batch& batch) { return batch.heading.*field; });
  };
  const Source& model = request_.input.model;
  return {{"results",
           {text("module", &testgen::Heading::module), text("mode", &testgen::Heading::mode),
            text("location", &testgen::Heading::location),
            column_of("tests", batches_,
                      [](const Batch& b) { return std::uint64_t{b.tests.size() + b.boundary_tests.size()}; }),
            column_of("gaps", batches_, [](const Batch& b) { return std::uint64_t{b.gaps.size()}; })}},
          {"model", {{"name", std::vector{model.name}}, {"text", std::vector{model.text}}}},
          {"resume/job", {{"state", description()}}},
          {"resume/tests", {{"state", encode(batches_)}}}};
}

}  // namespace assay::jobs
