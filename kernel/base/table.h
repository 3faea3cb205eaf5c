#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernel/base/errors.h"

namespace assay {

struct Column {
  std::string name;
  std::variant<std::vector<std::uint8_t>, std::vector<std::int64_t>, std::vector<std::uint64_t>,
               std::vector<double>, std::vector<std::string>>
      cells;
};

/// Columns of equal length. Jobs answer in tables, so storage needs to know no kind of job.
struct Table {
  std::string name;  ///< Slashes nest it: "verdicts/0".
  std::vector<Column> columns;
};

/// The cells of a column that must be there. Throws InternalError if it is not.
template <class T>
std::vector<T>& cells_of(std::vector<Table>& tables, std::string_view table, std::string_view column) {
  const auto found = std::ranges::find(tables, table, &Table::name);
  ensure(found != tables.end(), "a table is missing");
  const auto cells = std::ranges::find(found->columns, column, &Column::name);
  ensure(cells != found->columns.end() && std::holds_alternative<std::vector<T>>(cells->cells),
         "a column is missing");
  return std::get<std::vector<T>>(cells->cells);
}

/// The column that holds `cell(row)` for each row.
template <class Rows, class Cell>
Column column_of(std::string name, const Rows& rows, Cell cell) {
  std::vector<std::remove_cvref_t<decltype(cell(*rows.begin()))>> cells;
  cells.reserve(rows.size());
  for (const auto& row : rows) cells.push_back(cell(row));
  return {std::move(name), std::move(cells)};
}

}  // namespace assay
