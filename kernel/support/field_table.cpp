#include "kernel/support/field_table.h"

#include <limits>

#include "kernel/support/match.h"

namespace assay {

Column make_column(std::string name, ColumnType type, std::size_t rows) {
  Column column{std::move(name)};
  switch (type) {
    case ColumnType::None: throw InternalError("a nested value does not fit in a column");
    case ColumnType::Flag: column.cells = std::vector<std::uint8_t>(); break;
    case ColumnType::Count: column.cells = std::vector<std::uint64_t>(); break;
    case ColumnType::Integer: column.cells = std::vector<std::int64_t>(); break;
    case ColumnType::Real: column.cells = std::vector<double>(); break;
    case ColumnType::String: column.cells = std::vector<std::string>(); break;
  }
  match(column.cells, [&](auto& cells) { cells.reserve(rows); });
  return column;
}

void append_cell(Column& column, FieldValue value) {
  FieldValue::Node& node = value.node();
  const bool is_null = std::holds_alternative<std::monostate>(node);
  match(
      column.cells, [&](std::vector<std::uint8_t>& cells) { cells.push_back(std::get<bool>(node) ? 1 : 0); },
      [&](std::vector<std::uint64_t>& cells) { cells.push_back(std::get<std::uint64_t>(node)); },
      [&](std::vector<std::int64_t>& cells) {
        if (const auto* flag = std::get_if<bool>(&node)) {
          cells.push_back(*flag ? 1 : 0);
        } else if (const auto* count = std::get_if<std::uint64_t>(&node)) {
          cells.push_back(static_cast<std::int64_t>(*count));
        } else {
          cells.push_back(is_null ? -1 : std::get<std::int64_t>(node));
        }
      },
      [&](std::vector<double>& cells) {
        cells.push_back(is_null ? std::numeric_limits<double>::quiet_NaN() : std::get<double>(node));
      },
      [&](std::vector<std::string>& cells) {
        cells.push_back(is_null ? std::string() : std::move(std::get<std::string>(node)));
      });
}

}  // namespace assay
