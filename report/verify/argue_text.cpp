#include "report/verify/argue_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernel/support/text.h"
#include "kernel/verify/jobs/argue_result.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"
#include "report/verify/verify_text.h"

namespace assay::report {
namespace {

using argument::ArgumentNode;
using argument::Assessment;
using argument::ClaimVerdict;

/// If a split has more cases than this, only the first few that are not valid are shown.
constexpr std::size_t max_cases = 40;
constexpr std::size_t max_failed_cases_shown = 8;

/// Draws the tree with ASCII lines. A claim that is a premise of several others is written out only once.
class ArgumentTreeWriter {
 public:
  explicit ArgumentTreeWriter(const Assessment& assessment) : assessment_(assessment) {
    write(assessment.root, "");
  }

  std::string text() && { return std::move(text_); }

 private:
  void write(std::size_t position, const std::string& margin) {
    const ArgumentNode& node = assessment_.nodes[position];
    const bool is_condition = node.rule_name == "condition";

    text_ += fmt::format("{}: {}", printable(node.name), verdict_word(node));
    if (!written_.insert(position).second) {
      text_ += ", as above\n";
      return;
    }
    const std::string effort = is_condition && node.states == 0 ? "" : describe_effort(node);
    text_ += fmt::format(
        "{}{}\n", is_condition ? "" : ", by " + node.rule_name,
        effort.empty() ? "" : fmt::format(" ({}, {})", effort, format_duration(Seconds{node.seconds})));
    const auto [shown, rest] = select_shown_children(assessment_, node);
    const std::string inside = margin + (shown.empty() && rest.empty() ? "   " : "|  ");
    if (!node.owner || node.verdict == ClaimVerdict::Unproven) text_ += indented(node.reason, inside);
    for (const argument::ProbabilityResult& probability : node.probabilities)
      text_ += indented(to_string(probability), inside);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const bool is_last = i + 1 == shown.size() && rest.empty();
      text_ += margin + (is_last ? "`- " : "|- ");
      write(shown[i], margin + (is_last ? "   " : "|  "));
    }
    text_ += indented(rest, margin + "`- ");
  }

  const Assessment& assessment_;
  std::set<std::size_t> written_;
  std::string text_;
};

}  // namespace

std::string_view verdict_word(const ArgumentNode& node) {
  if (node.owner && node.rule_name == "smc") return "a part of the whole";
  if (node.rule_name != "condition" || node.verdict == ClaimVerdict::Unproven) return name_of(node.verdict);
  return node.verdict == ClaimVerdict::Valid ? "shown" : "false";
}

std::string describe_witness(const Assessment& all) {
  const auto has_trace_text = [](const ArgumentNode& node) { return !node.trace_text.empty(); };
  const auto found = has_trace_text(all.nodes[all.root])
                         ? all.nodes.begin() + static_cast<std::ptrdiff_t>(all.root)
                         : std::ranges::find_if(all.nodes, has_trace_text);
  if (found == all.nodes.end()) return {};
  return fmt::format("\nThis run shows what is wrong with '{}':\n{}", printable(found->name),
                     indented(found->trace_text, "  "));
}

std::string describe_confidence(const Assessment& all) {
  if (!all.confidence) return {};
  return fmt::format("Confidence {}: all that was sampled holds together.\n",
                     stats::format_confidence(*all.confidence));
}

ShownChildren select_shown_children(const Assessment& assessment, const ArgumentNode& node) {
  const auto is_case = [&](std::size_t child) {
    return assessment.nodes[child].owner && assessment.nodes[child].rule_name != "condition";
  };
  const bool are_many = std::cmp_greater(std::ranges::count_if(node.children, is_case), max_cases);
  ShownChildren excerpt;
  std::size_t failures = 0;
  std::map<ClaimVerdict, std::size_t> left_out;
  for (const std::size_t child : node.children) {
    const ClaimVerdict verdict = assessment.nodes[child].verdict;
    if (!are_many || !is_case(child) ||
        (verdict != ClaimVerdict::Valid && ++failures <= max_failed_cases_shown)) {
      excerpt.shown.push_back(child);
    } else {
      ++left_out[verdict];
    }
  }
  std::vector<std::string> rest;
  rest.reserve(left_out.size() + 1);
  for (const auto& [verdict, count] : left_out)
    rest.push_back(pluralize(count, fmt::format("{} case", name_of(verdict))));
  if (node.empty_cases > 0) rest.push_back(pluralize(node.empty_cases, "empty case") + ", dropped");
  excerpt.rest = fmt::format("{}", fmt::join(rest, "; "));
  return excerpt;
}

std::string describe_effort(const ArgumentNode& node) {
  if (node.leaves == 0) return {};
  return pluralize(node.leaves, "leaf") +
         (node.states > 0 ? fmt::format(", {} states", format_si(static_cast<double>(node.states))) : "");
}

std::string to_string(const argument::ProbabilityResult& probability) {
  return fmt::format("{}: {}{}", probability.text, to_string(probability.bounds),
                     probability.runs > 0 ? " from " + pluralize(probability.runs, "run") : "");
}

std::string describe_results(const verify::ArgueJob& job) {
  const Assessment all = job.assessment();
  std::string text = ArgumentTreeWriter(all).text() + describe_witness(all);
  std::vector<TextRow> rows = verify::trusted_item_fields().text_table(all.trusted);
  rows.erase(rows.begin());  // The sentence before the table stands for its headings.
  for (TextRow& row : rows) row.insert(row.begin(), "");
  text += rows.empty() ? "\nThe root rests on nothing but its model.\n"
                       : "\nThe root rests on:\n" + format_table(rows);
  return text + describe_confidence(all);
}

std::string describe_warnings(const verify::ArgueJob& job) {
  if (job.plan().unused_claims.empty()) return {};
  return fmt::format("assay: warning: left out, as the root does not rest on them: {}\n",
                     printable(fmt::format("{}", fmt::join(job.plan().unused_claims, ", "))));
}

}  // namespace assay::report
