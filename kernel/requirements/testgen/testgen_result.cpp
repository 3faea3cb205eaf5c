#include "kernel/requirements/testgen/testgen_result.h"

#include <fmt/format.h>

#include "kernel/frontends/input_files.h"
#include "kernel/job_visitor.h"
#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/syntax/json.h"

namespace assay::testgen {
namespace {

/// One metric, with the assumptions under which its tests were made.
struct CoverageResult {
  const CoverageTracker::CoverageMetric& metric;
  std::vector<std::string> assumptions;
};

/// A value that is neither a number nor a Boolean is the name of an enumerator.
Record typed_values(const NamedValues& values) {
  Record typed;
  typed.reserve(values.size());
  for (const auto& [name, text] : values) typed.add(name, syntax::parse_json_scalar(text));
  return typed;
}

FieldList uncovered_items(const CoverageResult& result) {
  FieldList items;
  for (const auto& [what, span] : result.metric.missing)
    items.emplace_back(Record{{"what", what}, {"location", format_location(span)}});
  return items;
}

std::string remark_on_coverage(const CoverageResult& result) {
  return join_remarks({fmt::format("{} of {}", result.metric.covered, result.metric.total())},
                      result.assumptions);
}

const FieldTable<CoverageResult>& coverage_fields() {
  using enum ResultFormat;
  using R = const CoverageResult&;
  static const FieldTable<CoverageResult> fields{
      {"covered", Json, [](R r) { return r.metric.covered; }},
      {"total", Json, [](R r) { return r.metric.total(); }},
      {"missing", Json, uncovered_items},
      {"property", Csv, [](R r) { return r.metric.name; }},
      {"estimate", Csv,
       [](R r) { return static_cast<double>(r.metric.covered) / static_cast<double>(r.metric.total()); }},
      {"guarantee", Csv, [](R) { return "exact"; }},
      {"method", Csv, [](R) { return "coverage"; }},
      {"remark", Csv, remark_on_coverage}};
  return fields;
}

const FieldTable<CoverageGap>& gap_fields() {
  using enum ResultFormat;
  static const FieldTable<CoverageGap> fields{{"what", Json, &CoverageGap::what},
                                              {"reason", Json, &CoverageGap::reason},
                                              {"proven", Json, &CoverageGap::is_proven}};
  return fields;
}

/// A test of one decision has exactly one step.
const FieldTable<TestCase>& unit_test_fields() {
  using enum ResultFormat;
  using R = const TestCase&;
  static const FieldTable<TestCase> fields{
      {"name", Json, &TestCase::name},
      {"inputs", Json, [](R r) { return typed_values(r.steps.front().inputs); }},
      {"conditions", Json, [](R r) { return FieldList(r.conditions.begin(), r.conditions.end()); }},
      {"outcome", Json, &TestCase::outcome},
      {"expected", Json, [](R r) { return typed_values(r.steps.front().expected); }},
      {"fault", Json, [](R r) { return r.steps.front().faults; }}};
  return fields;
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

const FieldTable<TestCase>& sequence_fields() {
  using enum ResultFormat;
  static const FieldTable<TestCase> fields{
      {"name", Json, &TestCase::name}, {"covers", Json, &TestCase::covers}, {"steps", Json, sequence_steps}};
  return fields;
}

const FieldTable<ClosestApproach>& approach_fields() {
  using enum ResultFormat;
  using R = const ClosestApproach&;
  static const FieldTable<ClosestApproach> fields{
      {"invariant", Json, &ClosestApproach::invariant},
      {"violated", Json, [](R r) { return r.margin == 0; }},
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
      {"gaps", Json, [](R r) { return gap_fields().list(r.gaps); }},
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
  fields.add("unreached", gap_fields().list(sequences.gaps));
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
