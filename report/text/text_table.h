#pragma once

#include <span>
#include <string>
#include <vector>

/// Lays out plain-text tables with aligned columns.
namespace assay::report {

using TextRow = std::vector<std::string>;

/// Makes the columns wide enough for the row.
void widen_columns(std::vector<std::size_t>& widths, const TextRow& row);

/// Returns one line with its line break. Each cell is padded to its column's width.
std::string format_row(const TextRow& row, std::span<const std::size_t> widths);

/// Makes each column as wide as its widest cell.
std::string format_table(const std::vector<TextRow>& rows);

/// Puts `margin` before each line, and drops empty lines.
std::string indented(std::string_view lines, std::string_view margin);

}  // namespace assay::report
