#include "report/text/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "kernel/support/text.h"

namespace assay::report {

void widen_columns(std::vector<std::size_t>& widths, const TextRow& row) {
  widths.resize(std::max(widths.size(), row.size()));
  for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
}

std::string format_row(const TextRow& row, std::span<const std::size_t> widths) {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", printable(row[i]), widths[i]);
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string format_table(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) widen_columns(widths, row);
  std::string text;
  for (const TextRow& row : rows) text += format_row(row, widths);
  return text;
}

std::string indented(std::string_view lines, std::string_view margin) {
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    if (!line.empty()) text += fmt::format("{}{}\n", margin, printable(line));
  }
  return text;
}

}  // namespace assay::report
