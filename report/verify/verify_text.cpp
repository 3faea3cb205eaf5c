#include "report/verify/verify_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "kernel/support/text.h"
#include "kernel/verify/jobs/verify_result.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

using verify::VerificationResult;
using verify::VerificationVerdict;

constexpr std::size_t max_witnesses = 10;

std::string diagnostic_of(const verify::VerifyJob& job, std::size_t query, const VerificationResult& result) {
  if (result.is_triggered == false)
    return fmt::format("assay: warning: {} holds vacuously, since no run comes to its trigger: {}\n",
                       printable(job.title(query)), printable(job.property(query).trigger));
  if (result.limit == verify::SearchLimit::Rounding)
    return "assay: a tolerance or a stated bound may allow a proof in floating point; --arithmetic real asks "
           "about exact reals\n";
  return result.witness || result.unknown_reason == verify::UnknownReason::Error ? result.message : "";
}

}  // namespace

std::string describe_witness(const std::string& title, const VerificationResult& result) {
  const std::string steps = pluralize(result.witness->steps.size() - 1, "step");
  const std::string run = result.witness->loop_start ? "this endless run" : "this run of " + steps;
  const char* verb = result.verdict == VerificationVerdict::Holds ? "holds on" : "is violated by";
  return fmt::format("{} {} {}:\n{}", printable(title),
                     result.verdict == VerificationVerdict::Unknown ? "is left open by" : verb, run,
                     indented(result.trace_text, "  "));
}

std::vector<TextRow> table_rows(const verify::VerifyJob& job, std::size_t max_count) {
  const auto results = std::views::iota(std::size_t{0}, job.query_count()) |
                       std::views::transform([&](std::size_t query) { return verify_result(job, query); });
  return verify::verify_result_fields().text_table(results, max_count);
}

std::string describe_results(const verify::VerifyJob& job, std::size_t max_count) {
  std::string witnesses;
  std::size_t shown = 0;
  for (std::size_t query = 0; query < std::min(job.query_count(), max_count); ++query) {
    const VerificationResult result = job.result(query);
    if (result.witness && ++shown <= max_witnesses)
      witnesses += '\n' + describe_witness(job.title(query), result);
  }
  std::string text = format_table(table_rows(job, max_count));
  if (job.query_count() > max_count)
    text += fmt::format("... and {}, with --json\n", pluralize(job.query_count() - max_count, "more result"));
  if (shown > max_witnesses)
    witnesses += fmt::format("... and {}, with --json\n", pluralize(shown - max_witnesses, "more run"));
  return text + witnesses;
}

std::string describe_diagnostics(const verify::VerifyJob& job) {
  std::set<std::string> shown;
  std::string text;
  for (std::size_t query = 0; query < job.query_count() && shown.size() < max_witnesses; ++query) {
    const VerificationResult result = job.result(query);
    const std::string diagnostic = diagnostic_of(job, query, result);
    if (shown.insert(diagnostic).second) text += diagnostic;
  }
  return text;
}

std::string describe_warnings(const verify::VerifyJob& job) {
  if (job.skipped().empty()) return {};
  return fmt::format("assay: left out, as they ask for numbers: {}\n",
                     printable(fmt::format("{}", fmt::join(job.skipped(), ", "))));
}

}  // namespace assay::report
