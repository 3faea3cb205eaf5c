// Shows that no format has a column of its own: each has exactly what the field table gives it. So one more
// line in that table is all that a new field needs.

#include <nlohmann/json.hpp>

#include "kernel/smc/check_result.h"
#include "kernel/support/syntax/csv.h"
#include "kernel/support/syntax/json.h"
#include "report/campaign_page.h"
#include "report/campaign_report.h"
#include "report/html/html.h"
#include "report/results_csv.h"
#include "tests/support/library.h"

namespace assay::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Cells = std::map<std::string, std::string>;

Cells cells_by_heading(const std::vector<report::TextRow>& rows) {
  Cells cells;
  for (std::size_t i = 0; i < rows.at(1).size(); ++i) cells[rows.at(0).at(i)] = rows[1][i];
  return cells;
}

Cells first_csv_row(const std::string& text) {
  std::vector<report::TextRow> rows;
  syntax::for_each_record(whole_span({"results.csv", text}), ',', syntax::QuoteMode::Strict,
                          [&](const syntax::CsvRecord& record) {
                            report::TextRow& row = rows.emplace_back();
                            for (const syntax::CsvCell& cell : record) row.push_back(cell.text);
                          });
  rows.at(1).resize(rows[0].size());
  return cells_by_heading(rows);
}

TEST_F(Library, AllFiveFormatsAreMadeFromTheFieldTable) {
  campaign::Session session(make_spec(tosses(), false, messages), {"coin.h5"}, "", messages);
  run(session);
  const coordinator::Campaign& campaign = session.campaign();
  const auto& job = dynamic_cast<const smc::CheckJob&>(*campaign.jobs.front().job);
  const std::vector results{check_result(job, 0)};
  const FieldTable<smc::CheckResult>& fields = smc::check_result_fields();

  std::string json_text;
  report::write_json(campaign, std::nullopt, std::nullopt,
                     [&](std::string_view piece) { json_text += piece; });
  const nlohmann::json json = nlohmann::json::parse(json_text).at("results").at(0);
  EXPECT_EQ(json, nlohmann::json::parse(syntax::format_json(fields.record(results[0]))));

  std::vector<Table> stored = storage::load("coin.h5").value().snapshot.tables;
  const auto names_in = [](const Table& table) {
    std::set<std::string> names;
    for (const Column& column : table.columns) names.insert(column.name);
    return names;
  };
  EXPECT_THAT(stored, Contains(testing::ResultOf(names_in, names_in(fields.table("results", results)))));

  const Cells csv = first_csv_row(report::results_as_csv(campaign));
  const Record csv_fields = fields.record(results[0], ResultFormat::Csv);
  for (const auto& [name, value] : csv_fields.entries()) {
    if (name == "constants") continue;  // It stands for a column for each constant, and there is none.
    EXPECT_EQ(csv.at(name), format_cell(value, "")) << name;
  }

  const std::vector<report::TextRow> rows = fields.text_table(results);
  EXPECT_THAT(report::format_results(campaign, true), HasSubstr('\n' + report::format_table(rows)));
  EXPECT_THAT(report::campaign_page(campaign, {}, "coin.h5"), HasSubstr(report::table(rows).markup()));

  // `runs` is one line of the table.
  EXPECT_EQ(json.at("runs"), 1234);
  EXPECT_EQ(cells_of<std::uint64_t>(stored, "results", "runs").at(0), 1234U);
  EXPECT_EQ(csv.at("runs"), "1234");
  EXPECT_EQ(cells_by_heading(rows).at("runs"), "1234");
}

}  // namespace
}  // namespace assay::test
