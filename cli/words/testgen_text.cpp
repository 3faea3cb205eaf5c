#include "cli/words/testgen_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/words/coverage_text.h"
#include "cli/words/figures.h"
#include "cli/words/text_table.h"
#include "kernel/base/text.h"

namespace assay::cli {
namespace {

using testgen::Batch;
using testgen::Case;

constexpr std::size_t most_shown = 12;  // Past that many decisions, only those with gaps are told of.
constexpr std::size_t most_values = 6;

std::string spell(const testgen::Values& values) {
  std::string text;
  for (const auto& [name, value] : std::span(values).first(std::min(values.size(), most_values)))
    text += fmt::format("{}={} ", name, value);
  return values.size() > most_values ? text + "..." : text;
}

std::string describe_gaps(const Batch& batch, std::string_view proven, std::string_view open) {
  std::string text;
  for (const auto& [what, reason, is_proven] : batch.gaps)
    text += printable(fmt::format("  {} {}: {}", is_proven ? proven : open, what, reason)) + '\n';
  return text;
}

std::string describe_decision(const Batch& batch, bool with_tests) {
  const testgen::Heading& heading = batch.heading;
  std::vector<Row> rows{{"  test", "conditions", "outcome", "inputs", "expected"}};
  for (const Case& test : batch.tests) {
    std::string conditions;
    for (const std::optional<bool>& value : test.conditions)
      conditions += value ? fmt::format("{} ", *value ? 'T' : 'F') : "- ";
    const testgen::Step& step = test.steps.front();
    rows.push_back({"  " + test.name, conditions, fmt::to_string(test.outcome), spell(step.inputs),
                    step.faults ? "a fault" : spell(step.expected)});
  }
  return fmt::format("{}: {} in {}{}\n{}{}\n", printable(heading.location), printable(heading.text),
                     heading.module, heading.mode, with_tests && rows.size() > 1 ? tabulate(rows) : "",
                     describe_gaps(batch, "cannot cover", "undecided on"));
}

std::string describe_sequences(const Batch& batch) {
  std::vector<Row> rows{{"test", "ticks", "covers"}};
  for (const Case& test : batch.tests) {
    if (test.covers.empty()) continue;
    const std::size_t more = test.covers.size() - 1;
    rows.push_back({test.name, std::to_string(test.steps.size() - 1),
                    test.covers.back() + (more > 0 ? fmt::format(", and {} more", more) : "")});
  }
  std::string text =
      (rows.size() > 1 ? tabulate(rows) : "") + describe_gaps(batch, "cannot reach", "did not reach");
  for (const auto& [invariant, margin, steps] : batch.approaches) {
    text += margin == 0 ? fmt::format("  {} is broken after {}\n", invariant, count_of(steps, "tick"))
                        : fmt::format(
                              "  {} was not broken in the runs tried, which proves nothing; the nearest came "
                              "within {:.4g} after {}\n",
                              invariant, margin < 1e-300 ? 0 : margin, count_of(steps, "tick"));
  }
  return text + '\n';
}

}  // namespace

std::string describe_batch(const jobs::TestgenJob& job, const Batch& batch) {
  return job.request().wants_sequences ? describe_sequences(batch) : describe_decision(batch, true);
}

std::string describe_size(const jobs::TestgenJob& job) {
  std::size_t tests = 0;
  std::size_t at_boundaries = 0;
  for (const Batch& batch : job.batches()) {
    tests += batch.tests.size();
    at_boundaries += batch.boundary_tests.size();
  }
  const char* caveat = job.is_finished(0) ? "" : "The suite is unfinished: ";
  if (job.request().wants_sequences) return fmt::format("{}{}.\n", caveat, count_of(tests, "sequence"));
  return fmt::format("{}{} for {}, and {} at boundaries.\n", caveat, count_of(tests, "test"),
                     count_of(job.batches().size(), "decision"), at_boundaries);
}

std::string describe_results(const jobs::TestgenJob& job) {
  std::string text;
  for (const Batch& batch : job.batches()) {
    if (job.batches().size() <= most_shown) {
      text += describe_batch(job, batch);
    } else if (!batch.gaps.empty()) {
      text += describe_decision(batch, false);
    }
  }
  return text + describe(coverage_of(job)) + describe_size(job);
}

}  // namespace assay::cli
