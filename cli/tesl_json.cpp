#include <charconv>

#include "cli/json.h"
#include "cli/terminal.h"

namespace assay::cli {
namespace {

constexpr std::uint64_t max_instants_listed = 10'000'000;

/// Clocks have plain names, and numbers are digits, so nothing here needs escaping.
void append_instant(std::string& text, const tesl::TeslRun& run, std::size_t instant,
                    const tesl::TeslScript& script) {
  std::array<std::string, 3> lists;
  auto& [ticks, absent, tags] = lists;
  for (tesl::ClockId clock = 0; clock < run.instants[instant].size(); ++clock) {
    const auto add = [&](std::string& list) -> std::string& {
      return list.append(list.empty() ? "\"" : ", \"").append(script.clocks[clock].name).append("\"");
    };
    if (const char value = run.instants[instant][clock]; value != tesl::tick_free)
      add(value == tesl::tick_present ? ticks : absent);
    if (const auto tag = run.tag(instant, clock))
      add(tags).append(": \"").append(tag->to_string()).append("\"");
  }
  text.append("{\"ticks\": [").append(ticks).append("], \"absent\": [").append(absent);
  text.append("], \"tags\": {").append(tags).append("}}");
}

Json instants_json(const tesl::TeslRun& run, const tesl::TeslScript& script) {
  Json instants = Json::array();
  for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
    std::string text;
    append_instant(text, run, instant, script);
    instants.push_back(Json::parse(text));
  }
  return instants;
}

Json integer_or_null(const std::string& digits) {
  std::uint64_t value = 0;
  const bool fits = std::from_chars(digits.data(), std::to_address(digits.end()), value).ec == std::errc();
  return fits ? Json(value) : Json();
}

}  // namespace

Json to_json_value(const std::optional<tesl::TeslUnsatCore>& conflict, const tesl::TeslScript& script) {
  if (!conflict) return nullptr;
  Json statements = Json::array();
  for (const std::uint32_t number : conflict->statements) {
    const Span& span = script.statements[number].span;
    statements.push_back({{"location", format_location(span)}, {"text", span.text()}});
  }
  return {{"instant", conflict->instant},
          {"statements", statements},
          {"is_minimal", conflict->is_minimal},
          {"needs_policy", conflict->needs_policy}};
}

void add_job(Json& to, const tesl::TeslJob& job) {
  const tesl::TeslSession& session = job.session();
  to["specification"] = job.request().file.name;
  if (job.is_counting()) {
    Json& counts = to["counts"] = Json::array();
    for (const tesl::LevelStatistics& count : session.counts())
      counts.push_back({{"n", counts.size() + 1},
                        {"prefix_patterns", count.runs.to_string()},
                        {"finished_patterns", count.finished_runs.to_string()},
                        {"is_exact", count.is_exact()}});
    return;
  }
  const std::string runs = session.solver().run_count().to_string();
  to["verdict"] = name_of(job.verdict());
  to["steps"] = session.solver().length();
  to["run_count"] = integer_or_null(runs);
  to["run_count_digits"] = runs;
  to["is_exact"] = session.solver().statistics().is_exact();
  to["states"] = session.solver().statistics().states;
  to["conflict"] = to_json_value(session.unsat_core(), job.script());
  Json& formulas = to["ctl"] = Json::array();
  for (const auto& [statement, result] : session.ctl_results()) {
    formulas.push_back({{"formula", job.script().statements[statement].span.text()},
                        {"verdict", result.verdict()},
                        {"instants", result.run ? instants_json(*result.run, job.script()) : Json()},
                        {"loop_start", result.loop_start ? Json(*result.loop_start + 1) : Json()}});
  }
}

void print_runs(const tesl::TeslJob& job) {
  std::uint64_t listed = 0;
  std::int64_t runs = 0;
  print("[");
  job.for_each_run([&](const tesl::TeslRun& run) {
    print(listed == 0 ? "\n    {\"instants\": [" : ",\n    {\"instants\": [");
    for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
      std::string text = instant == 0 ? "\n      " : ",\n      ";
      append_instant(text, run, instant, job.script());
      print(text);
    }
    print("]}");
    ++runs;
    listed += std::max<std::uint64_t>(run.instants.size(), 1);
    return job.is_answered() && listed < max_instants_listed;
  });
  const bool are_all = job.session().solver().run_count() == runs;
  print(are_all ? "],\n  \"has_all_runs\": true" : "],\n  \"has_all_runs\": false");
}

}  // namespace assay::cli
