#include "report/requirements/testgen_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/text.h"
#include "report/requirements/coverage_text.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

using testgen::TestBatch;
using testgen::TestCase;

constexpr std::size_t max_decisions_shown = 12;  // With more decisions, only those with gaps are listed.

std::string describe_gaps(const TestBatch& batch, std::string_view proven, std::string_view open) {
  std::string text;
  for (const auto& [what, reason, is_proven] : batch.gaps)
    text += printable(fmt::format("  {} {}: {}", is_proven ? proven : open, what, reason)) + '\n';
  return text;
}

std::string describe_decision(const TestBatch& batch, bool with_tests) {
  const testgen::DecisionSummary& summary = batch.summary;
  const std::string tests =
      with_tests && !batch.tests.empty()
          ? indented(format_table(testgen::unit_test_fields().text_table(batch.tests)), "  ")
          : "";
  return fmt::format("{}: {} in {}{}\n{}{}\n", printable(summary.location), printable(summary.text),
                     summary.module, summary.mode, tests,
                     describe_gaps(batch, "cannot cover", "undecided on"));
}

std::string describe_sequences(const TestBatch& batch) {
  std::vector<std::reference_wrapper<const TestCase>> covering;
  std::ranges::copy_if(batch.tests, std::back_inserter(covering),
                       [](const TestCase& test) { return !test.covers.empty(); });
  std::string text = (covering.empty() ? "" : format_table(testgen::sequence_fields().text_table(covering))) +
                     describe_gaps(batch, "cannot reach", "did not reach");
  // An invariant such as `x <= 1` holds at x = 1 with the smallest positive margin, which is shown as 0.
  for (const auto& [invariant, margin, steps] : batch.approaches) {
    text += margin == 0 ? fmt::format("  {} is broken after {}\n", invariant, pluralize(steps, "tick"))
                        : fmt::format(
                              "  {} was not broken in the runs tried, which proves nothing; the nearest came "
                              "within {:.4g} after {}\n",
                              invariant, margin < 1e-300 ? 0 : margin, pluralize(steps, "tick"));
  }
  return text + '\n';
}

}  // namespace

std::string describe_batch(const testgen::TestgenJob& job, const TestBatch& batch) {
  return job.request().wants_sequences ? describe_sequences(batch) : describe_decision(batch, true);
}

std::string describe_size(const testgen::TestgenJob& job) {
  std::size_t tests = 0;
  std::size_t at_boundaries = 0;
  for (const TestBatch& batch : job.batches()) {
    tests += batch.tests.size();
    at_boundaries += batch.boundary_tests.size();
  }
  const char* caveat = job.is_finished(0) ? "" : "The suite is unfinished: ";
  if (job.request().wants_sequences) return fmt::format("{}{}.\n", caveat, pluralize(tests, "sequence"));
  return fmt::format("{}{} for {}, and {} at boundaries.\n", caveat, pluralize(tests, "test"),
                     pluralize(job.batches().size(), "decision"), at_boundaries);
}

std::string describe_results(const testgen::TestgenJob& job) {
  std::string text;
  for (const TestBatch& batch : job.batches()) {
    if (job.batches().size() <= max_decisions_shown) {
      text += describe_batch(job, batch);
    } else if (!batch.gaps.empty()) {
      text += describe_decision(batch, false);
    }
  }
  return text + describe(measure_coverage(job)) + describe_size(job);
}

}  // namespace assay::report
