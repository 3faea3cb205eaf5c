// Writes and reads the CSV form of a test suite, which has a row for each step of each test. suite_file.h
// declares the functions, and "Suite files" in docs/reference/testing.md describes the columns.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/support/syntax/csv_sheet.h"
#include "kernel/support/text.h"

namespace assay::testgen {
namespace {

const std::vector<std::string> suite_headings{"test",       "kind",    "subject",   "step",
                                              "conditions", "outcome", "inputs",    "expected",
                                              "fault",      "covers",  "component", "format"};
const std::vector<std::string> test_kinds{"call", "tick", "sequence"};

std::string format_values(const NamedValues& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

NamedValues read_values(const syntax::CsvCell& cell) {
  NamedValues values;
  std::istringstream words(cell.text);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == word.size())
      reject(cell.span, fmt::format("expected name=value, but this has '{}'", word),
             "put no spaces around '='");
    values.push_back({word.substr(0, equals), word.substr(equals + 1)});
  }
  return values;
}

/// Looks up the cells of a row by their column headings. A missing cell is empty.
class SuiteCsvRow {
 public:
  SuiteCsvRow(const syntax::CsvRecord& header, const syntax::CsvRecord& cells)
      : header_(header), cells_(cells) {}

  syntax::CsvCell operator[](std::string_view heading) const {
    const auto column = static_cast<std::size_t>(
        std::ranges::find(header_, heading,
                          [](const syntax::CsvCell& cell) { return lower_case(cell.text); }) -
        header_.begin());
    return column < cells_.size() ? cells_[column] : syntax::CsvCell{"", cells_.back().span};
  }

 private:
  const syntax::CsvRecord& header_;
  const syntax::CsvRecord& cells_;
};

bool read_flag(const syntax::CsvCell& cell) {
  const std::string word = lower_case(cell.text);
  if (word == "true" || word == "1" || word == "yes") return true;
  if (!word.empty() && word != "false" && word != "0" && word != "no")
    reject(cell.span, "expected true or false");
  return false;
}

}  // namespace

std::string suite_as_csv(const TestSuite& suite) {
  std::string text = syntax::csv_line(suite_headings);
  for (const TestCase& test : suite.cases) {
    const bool is_sequence = test.kind == TestCase::Kind::Sequence;
    std::string conditions;
    for (const std::optional<bool>& value : test.conditions) conditions += value ? "FT"[*value ? 1 : 0] : 'x';
    for (std::size_t i = 0; i < test.steps.size(); ++i) {
      const TestStep& step = test.steps[i];
      text += syntax::csv_line({test.name, test_kinds[static_cast<std::size_t>(test.kind)], test.subject,
                                is_sequence ? std::to_string(i) : "", conditions,
                                is_sequence ? "" : fmt::to_string(test.outcome), format_values(step.inputs),
                                format_values(step.expected), step.faults ? "true" : "",
                                i == 0 ? fmt::format("{}", fmt::join(test.covers, "; ")) : "",
                                suite.component, std::to_string(suite_format)});
    }
  }
  return text;
}

TestSuite suite_from_csv(const Span& text, const SuiteWarningHandler& warn) {
  const syntax::CsvSheet sheet(
      text, [](const std::string& word) { return std::ranges::count(suite_headings, lower_case(word)) > 0; });
  for (const char* needed : {"test", "kind", "inputs", "expected"}) {
    if (SuiteCsvRow(sheet.header(), sheet.header())[needed].text.empty())
      reject(sheet.header().front().span, fmt::format("a suite needs a column '{}'", needed));
  }
  std::set<std::string> columns;
  for (const syntax::CsvCell& cell : sheet.header()) {
    check_suite_field(lower_case(cell.text), suite_headings, cell.span, warn);
    if (!cell.text.empty() && !columns.insert(lower_case(cell.text)).second)
      reject(cell.span, fmt::format("this is a second column '{}'", cell.text));
  }
  TestSuite suite;
  sheet.for_each_row([&](const syntax::CsvRecord& cells) {
    const SuiteCsvRow row(sheet.header(), cells);
    check_suite_format(sheet.parse_number(row["format"]).value_or(1), row["format"].span);
    const auto kind = std::ranges::find(test_kinds, lower_case(row["kind"].text));
    if (kind == test_kinds.end()) reject(row["kind"].span, "the kind of a test is call, tick or sequence");
    if (suite.cases.empty()) suite.component = row["component"].text;
    if (row["component"].text != suite.component)
      reject(row["component"].span, "all tests of a suite are of one component");
    const TestCase begun{.kind = static_cast<TestCase::Kind>(kind - test_kinds.begin()),
                         .subject = row["subject"].text,
                         .name = row["test"].text};
    if (suite.cases.empty() || begun.kind != TestCase::Kind::Sequence ||
        begun.name != suite.cases.back().name)
      suite.cases.push_back(begun);
    std::vector<TestStep>& steps = suite.cases.back().steps;
    if (begun.kind == TestCase::Kind::Sequence && !row["step"].text.empty() &&
        sheet.parse_number(row["step"]) != steps.size())
      reject(row["step"].span, fmt::format("expected step {} of this sequence", steps.size()));
    steps.push_back({read_values(row["inputs"]), read_values(row["expected"]), read_flag(row["fault"])});
  });
  return suite;
}

}  // namespace assay::testgen
