#include "report/requirements/test_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "kernel/support/syntax/json.h"
#include "kernel/support/syntax/svg.h"
#include "kernel/support/text.h"

namespace assay::report {
namespace {

using testgen::TestVerdict;
using TestVerdictKind = TestVerdict::Kind;

constexpr std::size_t max_listed = 20;

std::string message_of(const TestVerdict& verdict) {
  return verdict.step ? fmt::format("in step {}, {}", *verdict.step, verdict.message) : verdict.message;
}

}  // namespace

std::string describe(const TestReport& report) {
  std::string text;
  std::size_t listed = 0;
  for (const auto& [name, verdict, time] : report.entries) {
    if (verdict.kind == TestVerdictKind::Failed && ++listed <= max_listed)
      text += printable(fmt::format("FAILED {}: {}", name, message_of(verdict))) + '\n';
  }
  if (listed > max_listed)
    text += fmt::format("and {} more; --json and --junit list them all\n", listed - max_listed);
  if (!report.uncompared.empty())
    text += fmt::format("Never told by the implementation, and so not compared: {}\n",
                        fmt::join(report.uncompared, ", "));
  const std::size_t skipped = report.count(TestVerdictKind::Skipped);
  return fmt::format("{}{}{}{} passed, {} failed{}.\n", text, text.empty() ? "" : "\n",
                     describe(report.coverage), report.count(TestVerdictKind::Passed),
                     report.count(TestVerdictKind::Failed),
                     skipped > 0 ? fmt::format(", {} skipped", skipped) : "");
}

std::string as_json(const TestReport& report) {
  constexpr std::array verdicts{"passed", "failed", "skipped"};
  FieldList tests;
  for (const auto& [name, verdict, time] : report.entries) {
    tests.emplace_back(Record{{"name", name},
                              {"verdict", verdicts.at(static_cast<std::size_t>(verdict.kind))},
                              {"step", verdict.step},
                              {"message", null_if_empty(verdict.message)}});
  }
  return syntax::format_json({{"status", name_of(Completion::Complete)},
                              {"passed", report.count(TestVerdictKind::Passed)},
                              {"failed", report.count(TestVerdictKind::Failed)},
                              {"skipped", report.count(TestVerdictKind::Skipped)},
                              {"uncompared", FieldList(report.uncompared.begin(), report.uncompared.end())},
                              {"tests", std::move(tests)},
                              {"coverage", coverage_record(report.coverage)}});
}

std::string as_junit(const TestReport& report) {
  using svg::escape;
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="0")", report.entries.size(),
                                         report.count(TestVerdictKind::Failed));
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n <testsuite name=\"{1}\" {0} "
      "skipped=\"{2}\">\n  <properties>\n",
      counts, escape(report.model), report.count(TestVerdictKind::Skipped));
  for (const testgen::CoverageTracker::CoverageMetric& metric : report.coverage)
    text += fmt::format("   <property name=\"coverage.{}\" value=\"{}/{}\"/>\n", metric.name, metric.covered,
                        metric.total());
  text += "  </properties>\n";
  for (const auto& [name, verdict, time] : report.entries) {
    text += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}")", escape(report.model),
                        escape(name), time.count());
    text += verdict.kind == TestVerdictKind::Passed
                ? "/>\n"
                : fmt::format("><{} message=\"{}\"/></testcase>\n",
                              verdict.kind == TestVerdictKind::Failed ? "failure" : "skipped",
                              escape(message_of(verdict)));
  }
  return text + " </testsuite>\n</testsuites>\n";
}

}  // namespace assay::report
