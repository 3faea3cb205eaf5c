#include "report/results_csv.h"

#include <array>
#include <map>

#include "campaign/outdated_results.h"
#include "kernel/support/syntax/csv.h"

namespace assay::report {
namespace {

/// These columns come first, in this order. Any other field of a job gets a column after them.
constexpr std::array released_columns{"job",
                                      "kind",
                                      "model",
                                      "property",
                                      "query",
                                      "initial_state",
                                      "horizon",
                                      "status",
                                      "verdict",
                                      "estimate",
                                      "lower",
                                      "upper",
                                      "approximate_lower",
                                      "approximate_upper",
                                      "guarantee",
                                      "confidence",
                                      "confidence_kind",
                                      "method",
                                      "runs",
                                      "successes",
                                      "undecided",
                                      "faults",
                                      "states",
                                      "seed",
                                      "remark",
                                      "leaning",
                                      "last_step"};

class ResultCsvWriter {
 public:
  ResultCsvWriter() {
    for (const char* name : released_columns) column_of(name);
  }

  void add_job(const coordinator::Campaign& campaign, const coordinator::NamedJob& named) {
    const Job& job = *named.job;
    const std::string outdated = join_remarks({join_remarks(campaign::suspected_misparses(campaign, named)),
                                               join_remarks(campaign.outdated_reasons(named))});
    const Record defaults{{"job", named.name},
                          {"kind", job.kind()},
                          {"model", job.sources().front()->name},
                          {"status", name_of(job.summary().completion)}};
    job.for_each_csv_row([&](const Record& row) {
      cells_.assign(headings_.size(), "");
      set_cells(defaults);
      set_cells(row);
      if (!outdated.empty())
        cell("remark") = join_remarks({cell("remark"), "outdated in this job: " + outdated});
      lines_.push_back({syntax::csv_line(cells_), cells_.size()});
    });
  }

  /// A line lacks the columns that only later jobs have, so it is padded.
  std::string text() const {
    std::string all = syntax::csv_line(headings_);
    for (const auto& [line, width] : lines_)
      all.append(line, 0, line.size() - 1).append(headings_.size() - width, ',').append(1, '\n');
    return all;
  }

 private:
  struct FormattedLine {
    std::string text;
    std::size_t width;
  };

  std::size_t column_of(const std::string& heading) {
    const auto [entry, is_new] = columns_.try_emplace(heading, headings_.size());
    if (is_new) headings_.push_back(heading);
    return entry->second;
  }

  std::string& cell(const std::string& heading) {
    const std::size_t column = column_of(heading);
    cells_.resize(headings_.size());
    return cells_[column];
  }

  /// A constant gets a prefix if one of the released columns has its name.
  void set_cells(const Record& row) {
    const Record* constants = nullptr;
    for (const auto& [name, value] : row.entries()) {
      if (const auto* nested = std::get_if<Record>(&value.node())) {
        constants = nested;
      } else {
        cell(name) = format_cell(value, "");
      }
    }
    if (constants == nullptr) return;
    for (const auto& [name, value] : constants->entries())
      cell(column_of(name) < released_columns.size() ? "const." + name : name) = format_cell(value, "");
  }

  std::vector<std::string> headings_;
  std::map<std::string, std::size_t> columns_;
  std::vector<std::string> cells_;  // The row that is being made.
  std::vector<FormattedLine> lines_;
};

}  // namespace

std::string results_as_csv(const coordinator::Campaign& campaign) {
  ResultCsvWriter writer;
  for (const coordinator::NamedJob& named : campaign.jobs) writer.add_job(campaign, named);
  return writer.text();
}

}  // namespace assay::report
