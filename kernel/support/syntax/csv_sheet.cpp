#include "kernel/support/syntax/csv_sheet.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::syntax {
namespace {

constexpr std::size_t max_title_bytes = 32 << 10U;

/// Returns the first lines of the file, which must contain the header.
Span header_search_region(const Span& file) {
  const std::string_view text = file.text();
  return {file.source, file.begin,
          file.begin + std::min(text.find_first_of("\r\n", max_title_bytes), text.size())};
}

std::size_t start_of_line(const Span& span) {
  return std::string_view(span.source->text).substr(0, span.begin).find_last_of("\r\n") + 1;
}

}  // namespace

CsvSheet::Layout CsvSheet::find_layout(const Span& file,
                                       const std::function<bool(const std::string&)>& is_heading) {
  if (file.text().find('\0') != std::string_view::npos)
    reject(fmt::format("'{}' is not text in UTF-8", file.source->name), "save it as \"CSV UTF-8\"");
  Layout best{',', file};
  std::ptrdiff_t most = 0;
  // Separators tie only if the file has one column. A comma is then a decimal comma, so try commas last.
  for (const char separator : {'\t', ';', ','}) {
    for_each_record(header_search_region(file), separator, QuoteMode::Lenient, [&](const CsvRecord& record) {
      const std::ptrdiff_t known = std::ranges::count_if(record, is_heading, &CsvCell::text);
      if (known <= most) return;
      most = known;
      best = {separator, {file.source, start_of_line(record.front().span), file.end}};
    });
  }
  return best;
}

CsvSheet::CsvSheet(const Span& file, const std::function<bool(const std::string&)>& is_heading)
    : layout_(find_layout(file, is_heading)), number_parser_(layout_.separator != ';') {
  for_each_record(layout_.table, layout_.separator, QuoteMode::Strict, [&](const CsvRecord& record) {
    if (header_.empty()) header_ = record;
    for (const CsvCell& cell : record) number_parser_.learn_from(cell);
  });
  if (header_.empty()) reject(fmt::format("'{}' is empty", file.source->name));
}

void CsvSheet::for_each_row(const std::function<void(const CsvRecord&)>& visit) const {
  for_each_record(layout_.table, layout_.separator, QuoteMode::Strict, [&](const CsvRecord& row) {
    if (row.front().span.begin == header_.front().span.begin) return;
    if (row.size() > header_.size()) {
      reject(row.back().span, "this cell has no heading",
             layout_.separator == ',' ? "with decimal commas, separate the cells by semicolons" : "");
    }
    visit(row);
  });
}

}  // namespace assay::syntax
