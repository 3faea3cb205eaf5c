// Parses and applies the lint directives in a model's comments. checks.h declares the entry point.
//
// - `// waive KIND [SUBJECT]: reason` accepts a finding. Without a subject, it applies to one line of code.
// - `// review KIND SUBJECT: message` adds a finding. The Word front end writes these when it translates a
//   document to .req text.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/requirements/review/checks.h"
#include "kernel/requirements/review/finding_index.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::review {
namespace {

constexpr auto finding_kinds = std::to_array<std::string_view>({"circular-dependency",
                                                                "dead-code",
                                                                "dead-end",
                                                                "dead-transition",
                                                                "deadlock",
                                                                "error",
                                                                "fault",
                                                                "initial-value",
                                                                "one-way",
                                                                "overlapping-transitions",
                                                                "probability",
                                                                "range",
                                                                "similar-names",
                                                                "translation",
                                                                "undecided",
                                                                "undeclared",
                                                                "undeclared-input",
                                                                "undeclared-output",
                                                                "uninitialised",
                                                                "unreachable-mode",
                                                                "unused"});

struct LintDirective {
  std::string verb, kind, subject, text;
  Span span;
  std::size_t first = 0, last = 0;  ///< The offsets of the code to which it applies.
};

/// A directive on a line of its own applies to the next line that has code.
std::vector<LintDirective> parse_directives(const Span& file) {
  const std::string_view text = file.source->text;
  std::vector<LintDirective> directives;
  std::size_t placed = 0;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of("\r\n", begin), text.size());
    const std::string_view line = text.substr(begin, end - begin);
    const std::size_t slashes = std::min(line.find("//"), line.size());
    const std::string_view comment = line.substr(std::min(slashes + 2, line.size()));
    const std::size_t colon = std::min(comment.find(':'), comment.size());
    std::string_view head = trimmed(comment.substr(0, colon));
    LintDirective directive{lower_case(take_word(head)),
                            lower_case(take_word(head)),
                            std::string(take_word(head)),
                            std::string(trimmed(comment.substr(std::min(colon + 1, comment.size())))),
                            {file.source, begin + slashes, end}};
    const bool is_known = std::ranges::count(finding_kinds, directive.kind) > 0;
    const bool is_waiver = directive.verb == "waive" && (is_known || colon < comment.size());
    if (head.empty() && (is_waiver || (directive.verb == "review" && is_known)))
      directives.push_back(std::move(directive));
    for (; placed < directives.size() && !trimmed(line.substr(0, slashes)).empty(); ++placed) {
      directives[placed].first = begin + line.find_first_not_of(" \t");
      directives[placed].last =
          begin + trimmed(line.substr(0, slashes)).size() + line.find_first_not_of(" \t");
    }
  }
  return directives;
}

void waive(const LintDirective& waiver, const FindingIndex& finding_index, LintFindings& findings,
           LintFindings& waiver_findings) {
  if (std::ranges::count(finding_kinds, waiver.kind) == 0) {
    waiver_findings.push_back({"error",
                               error,
                               {},
                               waiver.span,
                               fmt::format("there is no kind of finding '{}'", waiver.kind),
                               did_you_mean(waiver.kind, {finding_kinds.begin(), finding_kinds.end()})});
    return;
  }
  if (waiver.text.empty()) {
    waiver_findings.push_back({"error",
                               error,
                               {},
                               waiver.span,
                               "a waiver needs a reason",
                               fmt::format("write `// waive {}: why`", waiver.kind)});
    return;
  }
  bool is_used = false;
  for (const std::size_t position :
       waiver.subject.empty() ? finding_index.within({waiver.span.source, waiver.first, waiver.last})
                              : finding_index.about(waiver.subject)) {
    LintFinding& finding = findings[position];
    if (!finding.is_waivable || finding.kind != waiver.kind) continue;
    finding.waiver = waiver.text;
    is_used = true;
  }
  if (!is_used) waiver_findings.push_back({"unused", note, {}, waiver.span, "this waiver waives nothing"});
}

}  // namespace

void apply_directives(const InstrumentedModel& instrumented, LintFindings& findings) {
  std::vector<LintDirective> directives;
  for (const Span& file : instrumented.files)
    std::ranges::move(parse_directives(file), std::back_inserter(directives));
  // Findings in translated files, with the spans of their comments.
  std::vector<std::pair<std::size_t, Span>> translated;
  for (const LintDirective& directive : directives) {
    if (directive.verb != "review") continue;
    if (!directive.span.source->source_map.empty()) translated.emplace_back(findings.size(), directive.span);
    const bool is_error = directive.kind == "error";
    findings.push_back({.kind = *std::ranges::find(finding_kinds, directive.kind),
                        .severity = is_error ? error : warning,
                        .subjects = {directive.subject},
                        .span = directive.last > 0
                                    ? Span{directive.span.source, directive.first, directive.last}
                                    : directive.span,
                        .message = directive.text,
                        .is_waivable = !is_error});
  }
  LintFindings waiver_findings;
  const FindingIndex finding_index(findings);
  for (const LintDirective& directive : directives) {
    if (directive.verb == "waive") waive(directive, finding_index, findings, waiver_findings);
  }
  // Waivers are matched by the next line of code. But in a translated file that line may come from any other
  // paragraph, so the finding is finally shown at its comment.
  for (const auto& [finding, comment] : translated) findings[finding].span = comment;
  std::ranges::move(waiver_findings, std::back_inserter(findings));
}

}  // namespace assay::review
