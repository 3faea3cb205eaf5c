#include "kernel/requirements/testgen/testgen_result.h"

#include <fmt/format.h>

#include "kernel/frontends/input_files.h"
#include "kernel/job_visitor.h"
#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/syntax/json.h"

namespace assay::testgen {
namespace {

/// A value that is neither a number nor a Boolean is the name of an enumerator.
Record typed_values(const NamedValues& values) {
  Record typed;
  typed.reserve(values.size());
  for (const auto& [name, text] : values) typed.add(name, syntax::parse_json_scalar(text));
  return typed;
}

/// Returns text such as "a=1 b=2 ", for a table.
std::string format_first_values(const NamedValues& values) {
  constexpr std::size_t max_values = 6;
  std::string text;
  for (const auto& [name, value] : std::span(values).first(std::min(values.size(), max_values)))
    text += fmt::format("{}={} ", name, value);
  return values.size() > max_values ? text + "..." : text;
}

std::string format_conditions(const TestCase& test) {
  std::string text;
  for (const std::optional<bool>& value : test.conditions)
    text += value ? fmt::format("{} ", *value ? 'T' : 'F') : "- ";
  return text;
}

std::string format_expected(const TestCase& test) {
  return test.steps.front().faults ? "a fault" : format_first_values(test.steps.front().expected);
}

/// Names the last thing that the sequence covers, and counts the others.
std::optional<std::string> format_covered(const TestCase& test) {
  if (test.covers.empty()) return std::nullopt;
  const std::size_t more = test.covers.size() - 1;
  return test.covers.back() + (more > 0 ? fmt::format(", and {} more", more) : "");
}

std::string format_count(const CoverageResult& result) {
  return fmt::format("{} of {}", result.metric.covered, result.metric.total());
}

FieldList sequence_steps(const TestCase& test) {
  FieldList steps;
  for (const TestStep& step : test.steps) {
    Record fields;
    fields.add("inputs", typed_values(step.inputs));
    fields.add("expected", typed_values(step.expected));
    if (step.faults) fields.add("fault", true);
    steps.emplace_back(std::move(fields));
  }
  return steps;
}

const FieldTable<ClosestApproach>& approach_fields() {
  using enum ResultFormat;
  using R = const ClosestApproach&;
  static const FieldTable<ClosestApproach> fields{
      {"invariant", Json, &ClosestApproach::invariant},
      {"violated", Json, [](R r) { return r.margin == 0; }},
      // An invariant such as `x <= 1` holds at x = 1, where its margin is the smallest positive number.
      {"margin", Json, [](R r) { return null_if_infinite(r.margin < 1e-300 ? 0 : r.margin); }},
      {"ticks", Json, &ClosestApproach::steps}};
  return fields;
}

std::vector<std::string> names_of_gaps(const TestBatch& batch, bool is_proven) {
  std::vector<std::string> names;
  for (const CoverageGap& gap : batch.gaps) {
    if (gap.is_proven == is_proven) names.push_back(gap.what);
  }
  return names;
}

}  // namespace

const FieldTable<CoverageResult>& coverage_fields() {
  using enum ResultFormat;
  using R = const CoverageResult&;
  static const FieldTable<CoverageResult> fields{
      {"coverage", Text, [](R r) { return r.metric.name == "mcdc" ? "MC/DC" : r.metric.name; }},
      {"covered", Json, [](R r) { return r.metric.covered; }},
      {"covered", Text, format_count},
      {"total", Json, [](R r) { return r.metric.total(); }},
      {"share", Text, [](R r) { return fmt::format("{}%", 100 * r.metric.covered / r.metric.total()); }},
      {"missing", Json, [](R r) { return uncovered_fields().list(uncovered_results(r.metric)); }},
      {"property", Csv, [](R r) { return r.metric.name; }},
      {"estimate", Csv,
       [](R r) { return static_cast<double>(r.metric.covered) / static_cast<double>(r.metric.total()); }},
      {"guarantee", Csv, [](R) { return "exact"; }},
      {"method", Csv, [](R) { return "coverage"; }},
      {"remark", Csv, [](R r) { return join_remarks({format_count(r)}, r.assumptions); }}};
  return fields;
}

const FieldTable<UncoveredResult>& uncovered_fields() {
  using enum ResultFormat;
  using R = const UncoveredResult&;
  static const FieldTable<UncoveredResult> fields{
      {"measure", Text, &UncoveredResult::metric},
      {"place", Text, [](R r) { return format_location(r.item.span); }},
      {"what", Json | Text, [](R r) { return r.item.what; }},
      {"location", Json, [](R r) { return format_location(r.item.span); }}};
  return fields;
}

const FieldTable<GapResult>& gap_fields() {
  using enum ResultFormat;
  using R = const GapResult&;
  static const FieldTable<GapResult> fields{
      {"place", Text, [](R r) { return r.batch.summary.location; }},
      {"what", Json | Text, [](R r) { return r.gap.what; }},
      {"standing", Text, [](R r) { return r.gap.is_proven ? "proven impossible" : "open"; }},
      {"reason", Json | Text, [](R r) { return r.gap.reason; }},
      {"proven", Json, [](R r) { return r.gap.is_proven; }}};
  return fields;
}

const FieldTable<TestCase>& unit_test_fields() {
  using enum ResultFormat;
  using R = const TestCase&;
  static const FieldTable<TestCase> fields{
      {"name", Json | Text, &TestCase::name, {.text_name = "test"}},
      {"inputs", Json, [](R r) { return typed_values(r.steps.front().inputs); }},
      {"conditions", Json, [](R r) { return FieldList(r.conditions.begin(), r.conditions.end()); }},
      {"conditions", Text, format_conditions},
      {"outcome", Json | Text, &TestCase::outcome},
      {"inputs", Text, [](R r) { return format_first_values(r.steps.front().inputs); }},
      {"expected", Json, [](R r) { return typed_values(r.steps.front().expected); }},
      {"expected", Text, format_expected},
      {"fault", Json, [](R r) { return r.steps.front().faults; }}};
  return fields;
}

const FieldTable<TestCase>& sequence_fields() {
  using enum ResultFormat;
  using R = const TestCase&;
  static const FieldTable<TestCase> fields{{"name", Json | Text, &TestCase::name, {.text_name = "test"}},
                                           {"ticks", Text, [](R r) { return r.steps.size() - 1; }},
                                           {"covers", Json, &TestCase::covers},
                                           {"covers", Text, format_covered},
                                           {"steps", Json, sequence_steps}};
  return fields;
}

const FieldTable<TestBatch>& test_batch_fields() {
  using enum ResultFormat;
  using R = const TestBatch&;
  static const FieldTable<TestBatch> fields{
      {"module", Json | Hdf5, [](R r) { return null_if_empty(r.summary.module); }},
      {"mode", Json | Hdf5, [](R r) { return null_if_empty(r.summary.mode); }},
      {"instance", Json, [](R r) { return null_if_empty(r.summary.instance); }},
      {"kind", Json, [](R r) { return r.summary.kind; }},
      {"location", Json | Hdf5, [](R r) { return r.summary.location; }},
      {"text", Json, [](R r) { return r.summary.text; }},
      {"conditions", Json, [](R r) { return r.summary.conditions; }},
      {"uncoverable", Json, [](R r) { return names_of_gaps(r, true); }},
      {"undecided", Json, [](R r) { return names_of_gaps(r, false); }},
      {"gaps", Json, [](R r) { return gap_fields().list(gap_results(r)); }},
      {"gaps", Hdf5, [](R r) { return r.gaps.size(); }},
      {"tests", Json, [](R r) { return unit_test_fields().list(r.tests); }},
      {"boundary_tests", Json, [](R r) { return unit_test_fields().list(r.boundary_tests); }},
      {"tests", Hdf5, [](R r) { return r.tests.size() + r.boundary_tests.size(); }}};
  return fields;
}

CoverageMetrics measure_coverage(const TestgenJob& job) {
  const TestBinding binding(job.instrumented_model());
  TestReplayer replayer(binding, 0);
  for (const TestCase& test : job.suite().cases) replayer.run(test);
  return replayer.coverage().metrics();
}

std::vector<UncoveredResult> uncovered_results(const CoverageTracker::CoverageMetric& metric) {
  std::vector<UncoveredResult> results;
  results.reserve(metric.missing.size());
  for (const auto& item : metric.missing) results.push_back({metric.name, item});
  return results;
}

std::vector<GapResult> gap_results(const TestBatch& batch) {
  std::vector<GapResult> results;
  results.reserve(batch.gaps.size());
  for (const CoverageGap& gap : batch.gaps) results.push_back({batch, gap});
  return results;
}

Record coverage_record(const CoverageMetrics& coverage) {
  Record metrics;
  for (const CoverageTracker::CoverageMetric& metric : coverage)
    metrics.add(std::string(metric.name), coverage_fields().record({metric}));
  return metrics;
}

std::vector<const Source*> TestgenJob::sources() const { return sources_of(request_.input); }

JobSummary TestgenJob::summary() const {
  return {.completion = is_finished(0) ? Completion::Complete : Completion::Interrupted,
          .has_violation = has_violation()};
}

Record TestgenJob::json_fields() const {
  // All sequences are found by one search, so they are in one batch.
  const TestBatch none;
  const TestBatch& sequences = request_.wants_sequences && !batches_.empty() ? batches_.front() : none;
  Record fields{{"suite_format", suite_format},
                {"model", request_.input.model.name},
                {"component", null_if_empty(request_.component)}};
  fields.add("coverage", coverage_record(measure_coverage(*this)));
  fields.add("decisions", request_.wants_sequences ? FieldList() : test_batch_fields().list(batches_));
  fields.add("sequences", sequence_fields().list(sequences.tests));
  fields.add("unreached", gap_fields().list(gap_results(sequences)));
  fields.add("closest", approach_fields().list(sequences.approaches));
  return fields;
}

void TestgenJob::for_each_csv_row(const RecordVisitor& visit) const {
  for (const CoverageTracker::CoverageMetric& metric : measure_coverage(*this)) {
    if (metric.total() > 0)
      visit(coverage_fields().record({metric, request_.assumptions}, ResultFormat::Csv));
  }
}

void TestgenJob::accept(JobVisitor& visitor) const { visitor.visit(*this); }

}  // namespace assay::testgen
