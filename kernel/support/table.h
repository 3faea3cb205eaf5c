#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernel/support/errors.h"
#include "kernel/support/source.h"

/// Tables of typed columns. Jobs return their results as tables, so storage does not depend on any job type.
namespace assay {

struct Column {
  std::string name;
  std::variant<std::vector<std::uint8_t>, std::vector<std::int64_t>, std::vector<std::uint64_t>,
               std::vector<double>, std::vector<std::string>>
      cells;
};

/// All columns have the same length.
struct Table {
  std::string name;  ///< A path whose levels are separated by slashes, such as "verdicts/0".
  std::vector<Column> columns;
};

/// Returns the cells of a column. Throws InternalError if there is no such column of type T.
template <class T>
std::vector<T>& cells_of(std::vector<Table>& tables, std::string_view table, std::string_view column) {
  const auto found = std::ranges::find(tables, table, &Table::name);
  ensure(found != tables.end(), "a table is missing");
  const auto cells = std::ranges::find(found->columns, column, &Column::name);
  ensure(cells != found->columns.end() && std::holds_alternative<std::vector<T>>(cells->cells),
         "a column is missing");
  return std::get<std::vector<T>>(cells->cells);
}

/// Builds a column that holds `cell(row)` for each row.
template <class Rows, class Cell>
Column column_of(std::string name, const Rows& rows, Cell cell) {
  std::vector<std::remove_cvref_t<decltype(cell(*rows.begin()))>> cells;
  cells.reserve(rows.size());
  for (const auto& row : rows) cells.push_back(cell(row));
  return {std::move(name), std::move(cells)};
}

/// A table of one row, which keeps an input file with the results.
inline Table source_table(std::string name, const Source& source) {
  return {std::move(name), {{"name", std::vector{source.name}}, {"text", std::vector{source.text}}}};
}

}  // namespace assay
