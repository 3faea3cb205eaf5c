// Parses and applies lint directives in a model's comments: `// waive KIND [SUBJECT]: reason` and
// `// review KIND SUBJECT: message`.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/review/checks.h"

namespace assay::review {
namespace {

constexpr auto kinds = std::to_array<std::string_view>({"circular-dependency",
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

struct Remark {
  std::string verb, kind, subject, text;
  Span span;
  std::size_t first = 0, last = 0;  ///< The offsets of the code to which it applies.
};

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trimmed(text.substr(word.size()));
  return word;
}

/// A directive on a line of its own applies to the next line that has code.
std::vector<Remark> remarks_in(const Span& file) {
  const std::string_view text = file.source->text;
  std::vector<Remark> remarks;
  std::size_t placed = 0;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of("\r\n", begin), text.size());
    const std::string_view line = text.substr(begin, end - begin);
    const std::size_t slashes = std::min(line.find("//"), line.size());
    const std::string_view comment = line.substr(std::min(slashes + 2, line.size()));
    const std::size_t colon = std::min(comment.find(':'), comment.size());
    std::string_view head = trimmed(comment.substr(0, colon));
    Remark remark{lower_case(take_word(head)),
                  lower_case(take_word(head)),
                  std::string(take_word(head)),
                  std::string(trimmed(comment.substr(std::min(colon + 1, comment.size())))),
                  {file.source, begin + slashes, end}};
    const bool is_known = std::ranges::count(kinds, remark.kind) > 0;
    const bool is_waiver = remark.verb == "waive" && (is_known || colon < comment.size());
    if (head.empty() && (is_waiver || (remark.verb == "review" && is_known)))
      remarks.push_back(std::move(remark));
    for (; placed < remarks.size() && !trimmed(line.substr(0, slashes)).empty(); ++placed) {
      remarks[placed].first = begin + line.find_first_not_of(" \t");
      remarks[placed].last = begin + trimmed(line.substr(0, slashes)).size() + line.find_first_not_of(" \t");
    }
  }
  return remarks;
}

void waive(const Remark& waiver, Findings& findings, Findings& complaints) {
  if (std::ranges::count(kinds, waiver.kind) == 0) {
    complaints.push_back({"error",
                          error,
                          {},
                          waiver.span,
                          fmt::format("there is no kind of finding '{}'", waiver.kind),
                          did_you_mean(waiver.kind, {kinds.begin(), kinds.end()})});
    return;
  }
  if (waiver.text.empty()) {
    complaints.push_back({"error",
                          error,
                          {},
                          waiver.span,
                          "a waiver needs a reason",
                          fmt::format("write `// waive {}: why`", waiver.kind)});
    return;
  }
  bool is_used = false;
  for (Finding& finding : findings) {
    const bool is_here = finding.span.source == waiver.span.source && finding.span.begin >= waiver.first &&
                         finding.span.begin < waiver.last;
    if (!finding.is_waivable || finding.kind != waiver.kind ||
        !(waiver.subject.empty() ? is_here : std::ranges::count(finding.subjects, waiver.subject) > 0))
      continue;
    finding.waiver = waiver.text;
    is_used = true;
  }
  if (!is_used) complaints.push_back({"unused", note, {}, waiver.span, "this waiver waives nothing"});
}

}  // namespace

void heed_remarks(const Anatomy& anatomy, Findings& findings) {
  std::vector<Remark> remarks;
  for (const Span& file : anatomy.files) std::ranges::move(remarks_in(file), std::back_inserter(remarks));
  // Findings in translated files, with the spans of their comments.
  std::vector<std::pair<std::size_t, Span>> translated;
  for (const Remark& remark : remarks) {
    if (remark.verb != "review") continue;
    if (!remark.span.source->passages.empty()) translated.emplace_back(findings.size(), remark.span);
    const bool is_error = remark.kind == "error";
    findings.push_back(
        {.kind = *std::ranges::find(kinds, remark.kind),
         .severity = is_error ? error : warning,
         .subjects = {remark.subject},
         .span = remark.last > 0 ? Span{remark.span.source, remark.first, remark.last} : remark.span,
         .message = remark.text,
         .is_waivable = !is_error});
  }
  Findings complaints;
  for (const Remark& remark : remarks) {
    if (remark.verb == "waive") waive(remark, findings, complaints);
  }
  // Waivers are matched by the next line of code. But in a translated file that line may come from any other
  // paragraph, so the finding is finally shown at its comment.
  for (const auto& [finding, comment] : translated) findings[finding].span = comment;
  std::ranges::move(complaints, std::back_inserter(findings));
}

}  // namespace assay::review
