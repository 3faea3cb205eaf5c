#include "kernel/verify/jobs/verify_result.h"

#include <fmt/format.h>

#include <ranges>

#include "kernel/frontends/input_files.h"
#include "kernel/job_visitor.h"
#include "kernel/verify/jobs/counterexample.h"

namespace assay::verify {
namespace {

bool is_in_error(const VerificationResult& result) { return result.unknown_reason == UnknownReason::Error; }

Completion completion_of(const VerificationResult& result) {
  if (is_in_error(result)) return Completion::Error;
  return result.is_pending() || result.is_over_budget() ? Completion::Interrupted : Completion::Complete;
}

std::vector<ir::Value> grid_point_of(const VerifyResult& result) {
  return result.job.grid()[result.job.point(result.query)];
}

/// Says why the verdict is unknown, or what else a reader of the verdict should know. It is often empty.
std::string remarks_on(const VerificationResult& result) {
  if (result.verdict == VerificationVerdict::Unknown)
    return result.unknown_reason == verify::UnknownReason::Error ? "error" : result.reason();
  std::vector<std::string> remarks;
  if (result.used_exact_reals) remarks.emplace_back("exact reals stand in for floating point");
  if (result.has_deadlock) remarks.emplace_back("a deadlock is reachable, and repeats for ever");
  if (result.is_triggered == false) remarks.emplace_back("its trigger never occurs");
  if (result.parts > 1) remarks.push_back(fmt::format("split into {} leaves", result.parts));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

}  // namespace

const FieldTable<VerifyResult>& verify_result_fields() {
  using enum ResultFormat;
  using R = const VerifyResult&;
  static const FieldTable<VerifyResult> fields{
      {"property", Json | Hdf5 | Csv, [](R r) { return r.job.property(r.query).label(); }},
      {"property", Text, [](R r) { return r.job.title(r.query); }},
      {"query", Json | Csv, [](R r) { return r.job.property(r.query).text; }},
      {"constants", Json, [](R r) { return constant_values(r.job.grid().axes(), grid_point_of(r)); }},
      {"constants", Csv, [](R r) { return constant_texts(r.job.grid().axes(), grid_point_of(r)); }},
      {"constants", Hdf5, [](R r) { return r.job.grid().format_point(r.job.point(r.query)); }},
      {"status", Csv, [](R r) { return name_of(completion_of(r.answer)); }},
      {"verdict", Json | Hdf5 | Csv | Text, [](R r) { return name_of(r.answer.verdict); }},
      {"reason", Json | Hdf5, [](R r) { return null_if_empty(r.answer.reason()); }},
      {"engine",
       Json | Hdf5 | Csv | Text,
       [](R r) { return name_of(r.answer.engine); },
       {.null_in = Csv | Text,
        .null_if = [](R r) { return r.answer.engine == EngineKind::Auto; },
        .csv_name = "method"}},
      {"states",
       Json | Hdf5 | Csv | Text,
       [](R r) { return r.answer.statistics.states; },
       {.null_in = Csv | Text, .null_if = [](R r) { return r.answer.engine != EngineKind::Explicit; }}},
      {"transitions", Json, [](R r) { return r.answer.statistics.transitions; }},
      {"depth", Json, [](R r) { return std::max<std::uint64_t>(r.answer.statistics.depth, 1) - 1; }},
      {"reals_for_floats", Json, [](R r) { return r.answer.used_exact_reals; }},
      {"triggered", Json | Hdf5, [](R r) { return r.answer.is_triggered; }},
      {"deadlock", Json, [](R r) { return r.answer.has_deadlock; }},
      {"error", Json, [](R r) { return value_if(is_in_error(r.answer), r.answer.message); }},
      {"remark", Csv, [](R r) { return join_remarks({remarks_on(r.answer)}, r.job.request().assumptions); }},
      {"remark", Text, [](R r) { return remarks_on(r.answer); }, {.text_name = ""}},
      // JSON has the states of the replayed run in place of this text: see `counterexample_fields`.
      {"counterexample", Hdf5, [](R r) { return r.answer.trace_text; }}};
  return fields;
}

std::vector<const Source*> VerifyJob::sources() const { return sources_of(request_.input); }

JobSummary VerifyJob::summary() const {
  JobSummary found{.completion = completion(status()), .result_count = query_count()};
  for (std::size_t query = 0; query < query_count(); ++query) {
    const VerificationResult answer = result(query);
    found.has_errors = found.has_errors || is_in_error(answer);
    found.has_violation = found.has_violation || answer.verdict != VerificationVerdict::Holds;
  }
  return found;
}

Record VerifyJob::json_fields() const {
  const auto for_each = [this](const FieldValueVisitor& visit) {
    for (std::size_t query = 0; query < query_count(); ++query) {
      Record record = verify_result_fields().record(verify_result(*this, query));
      record.update(counterexample_fields(counterexample_of(*this, query).get()));
      visit(std::move(record));
    }
  };
  return {{"model", request_.input.model.name}, {"results", StreamedList{for_each}}};
}

void VerifyJob::for_each_csv_row(const RecordVisitor& visit) const {
  for (std::size_t query = 0; query < query_count(); ++query)
    visit(verify_result_fields().record(verify_result(*this, query), ResultFormat::Csv));
}

std::vector<Table> VerifyJob::result_tables() const {
  const auto results =
      std::views::iota(std::size_t{0}, query_count()) |
      std::views::transform([this](std::size_t query) { return verify_result(*this, query); });
  return {verify_result_fields().table("results", results), source_table("model", request_.input.model)};
}

void VerifyJob::accept(JobVisitor& visitor) const { visitor.visit(*this); }

}  // namespace assay::verify
