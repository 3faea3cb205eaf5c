#include "kernel/tesl/tesl_result.h"

#include <charconv>

#include "kernel/job_visitor.h"

namespace assay::tesl {
namespace {

constexpr std::uint64_t max_instants_listed = 10'000'000;

Record instant_record(const TeslRun& run, std::size_t instant, const TeslScript& script) {
  FieldList ticks;
  FieldList absent;
  Record tags;
  const std::string& values = run.instants[instant];
  ticks.reserve(values.size());
  absent.reserve(values.size());
  for (ClockId clock = 0; clock < values.size(); ++clock) {
    const std::string& name = script.clocks[clock].name;
    if (values[clock] != tick_free) (values[clock] == tick_present ? ticks : absent).emplace_back(name);
    if (const std::optional<Rational> tag = run.tag(instant, clock)) tags.add(name, tag->to_string());
  }
  Record fields;
  fields.reserve(3);
  fields.add("ticks", std::move(ticks));
  fields.add("absent", std::move(absent));
  fields.add("tags", std::move(tags));
  return fields;
}

/// The list refers to the run and the script.
StreamedList instants_of(const TeslRun& run, const TeslScript& script) {
  const auto for_each = [&](const FieldValueVisitor& visit) {
    for (std::size_t instant = 0; instant < run.instants.size(); ++instant)
      visit(instant_record(run, instant, script));
  };
  return {for_each, true};
}

/// Lists the runs until they have too many instants, and returns how many it has listed. An unfinished job
/// lists only its first run.
std::int64_t list_runs(const TeslJob& job, const FieldValueVisitor& visit) {
  std::uint64_t instants = 0;
  std::int64_t runs = 0;
  job.for_each_run([&](const TeslRun& run) {
    visit(Record{{"instants", instants_of(run, job.script())}});
    ++runs;
    instants += std::max<std::uint64_t>(run.instants.size(), 1);
    return job.is_answered() && instants < max_instants_listed;
  });
  return runs;
}

std::optional<std::uint64_t> as_integer_if_it_fits(const Rational& count) {
  const std::string digits = count.to_string();
  std::uint64_t value = 0;
  const bool fits = std::from_chars(digits.data(), std::to_address(digits.end()), value).ec == std::errc();
  return value_if(fits, value);
}

/// CSV has two rows for each length: one for all patterns, and one for those of finished runs.
void for_each_count_row(const TeslJob& job, const RecordVisitor& visit) {
  for (const PatternCount& count : pattern_counts(job)) {
    for (const auto& [name, patterns] : {std::pair{"patterns", &count.statistics.runs},
                                         {"finished patterns", &count.statistics.finished_runs}}) {
      Record row = pattern_count_fields().record(count, ResultFormat::Csv);
      row.update({{"property", name}, {"runs", patterns->to_string()}});
      visit(row);
    }
  }
  if (!job.is_answered()) visit({{"property", "patterns"}, {"horizon", job.session().counts().size() + 1}});
}

}  // namespace

const FieldTable<TeslJob>& tesl_result_fields() {
  using enum ResultFormat;
  using R = const TeslJob&;
  static const FieldTable<TeslJob> fields{
      {"property", Csv, [](R) { return "runs"; }},
      {"verdict", Json | Hdf5 | Csv, [](R r) { return name_of(r.verdict()); }},
      {"steps",
       Json | Hdf5 | Csv,
       [](R r) { return r.session().solver().length(); },
       {.csv_name = "horizon"}},
      {"run_count", Json, [](R r) { return as_integer_if_it_fits(r.session().solver().run_count()); }},
      {"run_count_digits",
       Json | Hdf5 | Csv,
       [](R r) { return r.session().solver().run_count().to_string(); },
       {.hdf5_name = "run_count", .csv_name = "runs"}},
      {"is_exact", Json | Hdf5, [](R r) { return r.session().solver().statistics().is_exact(); }},
      {"remark", Csv, [](R r) { return remark_on(r.session().solver().statistics()); }},
      {"states", Json | Csv, [](R r) { return r.session().solver().statistics().states; }},
      {"conflict", Json, [](R r) { return conflict_field(r.session().unsat_core(), r.script()); }},
      {"ctl", Json, [](R r) { return formula_result_fields().list(formula_results(r)); }}};
  return fields;
}

const FieldTable<FormulaResult>& formula_result_fields() {
  using enum ResultFormat;
  using R = const FormulaResult&;
  static const FieldTable<FormulaResult> fields{
      {"property", Csv, [](R) { return "ctl"; }},
      {"formula", Json | Hdf5 | Text, &FormulaResult::formula},
      {"query", Csv, [](R r) { return r.formula.substr(1); }},
      {"status", Csv, [](R) { return name_of(Completion::Complete); }},
      {"verdict", Json | Hdf5 | Csv | Text, [](R r) { return r.answer.verdict(); }},
      {"states", Csv, [](R r) { return r.answer.states; }},
      {"remark", Csv | Text, [](R r) { return remark_on(r.answer); }, {.text_name = ""}},
      {"instants", Json,
       [](R r) { return r.answer.run ? FieldValue(instants_of(*r.answer.run, r.script)) : FieldValue(); }},
      {"loop_start", Json,
       [](R r) { return r.answer.loop_start ? FieldValue(*r.answer.loop_start + 1) : FieldValue(); }}};
  return fields;
}

const FieldTable<PatternCount>& pattern_count_fields() {
  using enum ResultFormat;
  using R = const PatternCount&;
  static const FieldTable<PatternCount> fields{
      {"n", Json | Csv | Text, &PatternCount::instants, {.csv_name = "horizon", .text_name = "instants"}},
      {"status", Csv, [](R) { return name_of(Completion::Complete); }},
      {"prefix_patterns",
       Json | Hdf5 | Text,
       [](R r) { return r.statistics.runs.to_string(); },
       {.text_name = "patterns"}},
      {"finished_patterns",
       Json | Hdf5 | Text,
       [](R r) { return r.statistics.finished_runs.to_string(); },
       {.text_name = "of finished runs"}},
      {"is_exact", Json | Hdf5, [](R r) { return r.statistics.is_exact(); }},
      {"remark", Csv | Text, [](R r) { return remark_on(r.statistics); }, {.text_name = ""}}};
  return fields;
}

std::vector<FormulaResult> formula_results(const TeslJob& job) {
  std::vector<FormulaResult> results;
  for (const auto& [statement, answer] : job.session().ctl_results())
    results.push_back({job.script(), job.script().statements[statement].span.text(), answer});
  return results;
}

std::vector<PatternCount> pattern_counts(const TeslJob& job) {
  std::vector<PatternCount> counts;
  for (const LevelStatistics& statistics : job.session().counts())
    counts.push_back({counts.size() + 1, statistics});
  return counts;
}

FieldValue conflict_field(const std::optional<TeslUnsatCore>& conflict, const TeslScript& script) {
  if (!conflict) return {};
  FieldList statements;
  for (const std::uint32_t number : conflict->statements) {
    const Span& span = script.statements[number].span;
    statements.emplace_back(Record{{"location", format_location(span)}, {"text", span.text()}});
  }
  return Record{{"instant", conflict->instant},
                {"statements", std::move(statements)},
                {"is_minimal", conflict->is_minimal},
                {"needs_policy", conflict->needs_policy}};
}

std::string_view remark_on(const LevelStatistics& statistics) {
  return statistics.is_exact() ? "" : "at most: some equations are undecided";
}

std::string_view remark_on(const CtlResult& result) {
  return result.is_vacuous ? "no run goes on for ever" : "";
}

bool has_violation(const TeslSession& session) {
  return session.verdict() != TeslVerdict::Satisfiable ||
         std::ranges::any_of(session.ctl_results(),
                             [](const auto& checked) { return !checked.second.holds.value_or(false); });
}

std::vector<const Source*> TeslJob::sources() const { return {&request_.file}; }

JobSummary TeslJob::summary() const {
  return {
      .completion = is_answered() && !state_.is_over_budget ? Completion::Complete : Completion::Interrupted,
      .has_violation = !is_counting() && has_violation(session())};
}

Record TeslJob::json_fields() const {
  Record fields{{"specification", request_.file.name}};
  if (is_counting()) {
    fields.add("counts", pattern_count_fields().list(pattern_counts(*this)));
  } else {
    fields.update(tesl_result_fields().record(*this));
  }
  return fields;
}

Record TeslJob::long_json_fields() const {
  if (is_counting()) return {};
  const auto listed = std::make_shared<std::int64_t>(0);
  const auto for_each = [this, listed](const FieldValueVisitor& visit) { *listed = list_runs(*this, visit); };
  const auto has_all_runs = [this, listed] { return FieldValue(solver().run_count() == *listed); };
  return {{"runs", StreamedList{for_each, true}}, {"has_all_runs", DeferredValue{has_all_runs}}};
}

void TeslJob::for_each_csv_row(const RecordVisitor& visit) const {
  if (is_counting()) {
    for_each_count_row(*this, visit);
    return;
  }
  if (solver().length() > 0 || session().ctl_results().empty())
    visit(tesl_result_fields().record(*this, ResultFormat::Csv));
  for (const FormulaResult& formula : formula_results(*this))
    visit(formula_result_fields().record(formula, ResultFormat::Csv));
}

void TeslJob::accept(JobVisitor& visitor) const { visitor.visit(*this); }

}  // namespace assay::tesl
