#include "kernel/support/field_table.h"

#include <gtest/gtest.h>

#include "kernel/support/syntax/json.h"

namespace assay {
namespace {

using TextTable = std::vector<std::vector<std::string>>;

struct SampleRange {
  double low, high;
};

struct SampleRow {
  std::uint64_t runs;
  std::optional<std::uint64_t> first;
  std::optional<SampleRange> range;
};

const FieldTable<SampleRow>& sample_row_fields() {
  using enum ResultFormat;
  static const FieldTable<SampleRange> range_fields{{"low", Json | Hdf5, &SampleRange::low},
                                                    {"high", Json, &SampleRange::high}};
  static const FieldTable<SampleRow> fields{
      {"runs",
       Json | Hdf5 | Text,
       &SampleRow::runs,
       {.null_in = Text, .null_if = [](const SampleRow& row) { return row.runs == 0; }, .text_name = "n"}},
      {"first", Json | Hdf5, &SampleRow::first},
      {"range", Json | Hdf5, &SampleRow::range, range_fields}};
  return fields;
}

TEST(FieldTable, EachFormatHasItsOwnNullsAndNesting) {
  const std::vector<SampleRow> rows{{3, 7, SampleRange{0.5, INFINITY}}, {0}};
  EXPECT_EQ(syntax::format_json({{"rows", sample_row_fields().list(rows)}}, 0),
            R"({"rows":[{"runs":3,"first":7,"range":{"low":0.5,"high":"infinity"}},)"
            R"({"runs":0,"first":null,"range":null}]})"
            "\n");

  std::vector<Table> tables{sample_row_fields().table("t", rows)};
  EXPECT_EQ(tables.front().columns.size(), 3U);
  EXPECT_EQ(cells_of<std::uint64_t>(tables, "t", "runs"), (std::vector<std::uint64_t>{3, 0}));
  EXPECT_EQ(cells_of<std::int64_t>(tables, "t", "first"), (std::vector<std::int64_t>{7, -1}));
  EXPECT_TRUE(std::isnan(cells_of<double>(tables, "t", "range_low").at(1)));

  EXPECT_EQ(sample_row_fields().text_table(rows), (TextTable{{"n"}, {"3"}, {"-"}}));
}

TEST(FieldTable, TheRowsDecideTheLayoutOfATableForPeople) {
  using enum ResultFormat;
  using R = const SampleRow&;
  const FieldTable<SampleRow> fields{
      {"first", Text, &SampleRow::first, {.text_column_if = [](R r) { return r.first.has_value(); }}},
      {"error", Text, [](R r) { return value_if(r.runs == 0, "no runs"); }, {.ends_text_row = true}},
      {"runs", Text, &SampleRow::runs},
      {"twice", Text, [](R r) { return 2 * r.runs; }}};
  std::vector<SampleRow> rows{{3}, {0}};
  EXPECT_EQ(fields.text_table(rows), (TextTable{{"runs", "twice"}, {"3", "6"}, {"no runs"}}));
  rows.push_back({5, 7});
  EXPECT_EQ(fields.text_table(rows, 1), (TextTable{{"first", "runs", "twice"}, {"-", "3", "6"}}));
}

TEST(FieldTable, ATableWithoutRowsKeepsItsTypes) {
  std::vector<Table> tables{sample_row_fields().table("t", std::vector<SampleRow>{})};
  EXPECT_TRUE(cells_of<std::int64_t>(tables, "t", "first").empty());
}

TEST(JsonWriter, WritesAStreamedListBeforeItEnds) {
  std::size_t written = 0;
  std::size_t written_before_end = 0;
  const auto for_each = [&](const FieldValueVisitor& visit) {
    for (int i = 0; i < 10'000; ++i) visit("a quote: \"");
    written_before_end = written;
  };
  syntax::write_json({{"items", StreamedList{for_each}}}, 2,
                     [&](std::string_view piece) { written += piece.size(); });
  EXPECT_GT(written_before_end, written / 2);
}

}  // namespace
}  // namespace assay
