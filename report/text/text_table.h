#pragma once

#include <span>
#include <string>
#include <vector>

namespace assay::report {

using TextRow = std::vector<std::string>;

/// Makes the columns wide enough for the row.
void widen_columns(std::vector<std::size_t>& widths, const TextRow& row);

/// One line, each cell padded to its width. Ends with a line break.
std::string format_row(const TextRow& row, std::span<const std::size_t> widths);

/// Columns as wide as their widest cells.
std::string format_table(const std::vector<TextRow>& rows);

/// Each line behind the margin.
std::string indented(std::string_view lines, std::string_view margin);

}  // namespace assay::report
