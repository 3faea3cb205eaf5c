#include "report/requirements/lint_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "report/text/number_format.h"

namespace assay::report {

reachability::PartialAssignment visible_witness_values(const review::LintFinding& finding,
                                                       const ir::Model& model) {
  reachability::PartialAssignment shown = finding.witness;
  std::erase_if(shown, [&](const auto& setting) {
    return model[setting.first].name.empty() || model[setting.first].name.starts_with("#hidden");
  });
  return shown;
}

std::string describe(const review::LintFinding& finding, const ir::Model& model) {
  using Notes = std::vector<std::string>;
  Notes values;
  for (const auto& [id, value] : visible_witness_values(finding, model))
    values.push_back(fmt::format("{} = {}", model[id].name, model[id].format_value(value)));
  return render({finding.span, fmt::format("{} [{}]", finding.message, finding.kind), finding.hint,
                 values.empty() ? Notes{} : Notes{fmt::format("with {}", fmt::join(values, ", "))},
                 finding.severity});
}

std::string summarise(std::span<const LintReport> reviews) {
  std::map<std::string_view, std::uint64_t> counts;
  for (const LintReport& each : reviews) {
    for (const review::LintFinding& finding : each.findings)
      ++counts[finding.waiver ? "waived" : finding.severity];
  }
  const std::string found = counts[review::error] + counts[review::warning] == 0
                                ? "Nothing found"
                                : fmt::format("{}, {}", pluralize(counts[review::error], "error"),
                                              pluralize(counts[review::warning], "warning"));
  return fmt::format("{}{}.", found,
                     counts["waived"] > 0 ? fmt::format("; {} waived", counts["waived"]) : "");
}

}  // namespace assay::report
