#pragma once

#include <algorithm>
#include <iterator>

#include "kernel/support/record.h"
#include "kernel/support/table.h"

/// Describes the fields of one kind of result once, for all output formats. A field is one line: its name,
/// the formats that carry it, and a function that reads it from the result.
///
///     const FieldTable<Sample> fields{
///         {"runs", Json | Hdf5 | Csv, &Sample::runs},
///         {"mean", Json | Hdf5, [](const Sample& s) { return value_if(s.runs > 0, s.sum / s.runs); }}};
///
/// A function is called only if the requested format carries its field. Its return type determines the type
/// of the HDF5 column, so a table with no rows or with only nulls has the same types as any other.
namespace assay {

enum class ResultFormat : std::uint8_t {
  Json,
  Hdf5,  ///< A table of the result file. Null is stored as NaN, -1 or an empty text.
  Csv,   ///< The table of `assay report --csv`. Null is an empty cell.
  Text,  ///< The tables for people, in the terminal and on the HTML page. Null is a dash.
};

class FormatSet {
 public:
  constexpr FormatSet() = default;
  constexpr FormatSet(ResultFormat format) : bits_(1U << static_cast<unsigned>(format)) {}

  constexpr bool contains(ResultFormat format) const { return (bits_ & FormatSet(format).bits_) != 0; }
  constexpr FormatSet with(ResultFormat format) const {
    FormatSet wider(format);
    wider.bits_ |= bits_;
    return wider;
  }

 private:
  unsigned bits_ = 0;
};

constexpr FormatSet operator|(FormatSet formats, ResultFormat format) { return formats.with(format); }
constexpr FormatSet operator|(ResultFormat first, ResultFormat second) {
  return FormatSet(first).with(second);
}

/// The type of an HDF5 column. A nested value has none.
enum class ColumnType : std::uint8_t { None, Flag, Count, Integer, Real, String };

/// A flag or a count that may be null needs a signed column, which has room for -1.
constexpr ColumnType nullable(ColumnType type) {
  return type == ColumnType::Flag || type == ColumnType::Count ? ColumnType::Integer : type;
}

template <class T>
constexpr ColumnType column_type_of() {
  if constexpr (requires(T value) { value.has_value(); }) {
    return nullable(column_type_of<typename T::value_type>());
  } else if constexpr (std::same_as<T, bool>) {
    return ColumnType::Flag;
  } else if constexpr (std::integral<T>) {
    return std::unsigned_integral<T> ? ColumnType::Count : ColumnType::Integer;
  } else if constexpr (std::floating_point<T>) {
    return ColumnType::Real;
  } else {
    return std::convertible_to<T, std::string_view> ? ColumnType::String : ColumnType::None;
  }
}

/// Returns an empty column with room for `rows` cells.
Column make_column(std::string name, ColumnType type, std::size_t rows);
/// The value must be null or fit the column's type.
void append_cell(Column& column, FieldValue value);

/// The ways in which a field differs between output formats, such as another name in CSV than in JSON.
template <class Row>
struct FieldExceptions {
  FormatSet null_in;  ///< In these formats, the field is null for the rows that satisfy `null_if`.
  bool (*null_if)(const Row&) = nullptr;
  const char* hdf5_name = nullptr;
  const char* csv_name = nullptr;
  const char* text_name = nullptr;
  /// If this is set, a table for people has the field's column only if one of its rows satisfies it.
  bool (*text_column_if)(const Row&) = nullptr;
  /// The field has no column in a table for people. Unless it is null, it replaces the rest of the row.
  bool ends_text_row = false;
};

/// The fields of results of the type `Row`, in the order in which they are written.
template <class Row>
class FieldTable {
  struct Accessor {
    std::string name;
    FormatSet formats;
    ColumnType type;
    std::function<FieldValue(const Row&)> get;
    FieldExceptions<Row> exceptions;

    std::string name_in(ResultFormat format) const {
      if (format == ResultFormat::Hdf5 && exceptions.hdf5_name != nullptr) return exceptions.hdf5_name;
      if (format == ResultFormat::Csv && exceptions.csv_name != nullptr) return exceptions.csv_name;
      if (format == ResultFormat::Text && exceptions.text_name != nullptr) return exceptions.text_name;
      return name;
    }
    FieldValue value_in(ResultFormat format, const Row& row) const {
      return exceptions.null_in.contains(format) && exceptions.null_if(row) ? FieldValue() : get(row);
    }
  };

 public:
  /// One line of the table.
  class ResultField {
   public:
    /// `get` is a function of the row, or a pointer to one of its members.
    template <class Getter>
    ResultField(const char* name, FormatSet formats, Getter get, FieldExceptions<Row> exceptions = {}) {
      using Type = std::remove_cvref_t<std::invoke_result_t<Getter, const Row&>>;
      accessors_.push_back({name, formats, column_type_of<Type>(),
                            [get](const Row& row) { return FieldValue(std::invoke(get, row)); }, exceptions});
    }

    /// A nested field, whose getter returns a std::optional<Part>. JSON has it as an object or null. The
    /// other formats are flat, and have a column `NAME_PART` for each of the `parts` that they carry.
    template <class Getter, class Part>
    ResultField(const char* name, FormatSet formats, Getter get, const FieldTable<Part>& parts,
                FieldExceptions<Row> exceptions = {}) {
      using enum ResultFormat;
      const auto nested = [get](const auto& read) {
        return [get, read](const Row& row) {
          const std::optional<Part>& part = std::invoke(get, row);
          return part ? FieldValue(read(*part)) : FieldValue();
        };
      };
      if (formats.contains(Json)) {
        const auto as_record = [parts](const Part& part) { return parts.record(part); };
        accessors_.push_back({name, Json, ColumnType::None, nested(as_record), exceptions});
      }
      for (const auto& part : parts.accessors_) {
        for (const ResultFormat flat : {Hdf5, Csv, Text}) {
          if (!formats.contains(flat) || !part.formats.contains(flat)) continue;
          accessors_.push_back(
              {name + ('_' + part.name), flat, nullable(part.type), nested(part.get), exceptions});
        }
      }
    }

   private:
    friend FieldTable;
    std::vector<Accessor> accessors_;
  };

  FieldTable(std::initializer_list<ResultField> fields) {
    for (const ResultField& field : fields)
      accessors_.insert(accessors_.end(), field.accessors_.begin(), field.accessors_.end());
  }

  /// The fields of one result that the format carries.
  Record record(const Row& row, ResultFormat format = ResultFormat::Json) const {
    Record values;
    values.reserve(accessors_.size());
    for (const Accessor& field : accessors_) {
      if (field.formats.contains(format)) values.add(field.name_in(format), field.value_in(format, row));
    }
    return values;
  }

  /// A JSON list with an object for each row.
  template <class Rows>
  FieldList list(const Rows& rows) const {
    FieldList items;
    for (const Row& row : rows) items.emplace_back(record(row));
    return items;
  }

  /// A table of the result file. It visits each row once, so `rows` may be a view that makes them on demand.
  template <class Rows>
  Table table(std::string name, const Rows& rows) const {
    Table made{std::move(name)};
    std::vector<const Accessor*> stored;
    for (const Accessor& field : accessors_) {
      if (!field.formats.contains(ResultFormat::Hdf5)) continue;
      stored.push_back(&field);
      made.columns.push_back(make_column(field.name_in(ResultFormat::Hdf5), field.type, std::size(rows)));
    }
    for (const Row& row : rows) {
      for (std::size_t i = 0; i < stored.size(); ++i)
        append_cell(made.columns[i], stored[i]->value_in(ResultFormat::Hdf5, row));
    }
    return made;
  }

  /// A table for people: the headings, and then the cells of the first `max_rows` rows. All rows decide which
  /// columns it has.
  template <class Rows>
  std::vector<std::vector<std::string>> text_table(const Rows& rows, std::size_t max_rows = SIZE_MAX) const {
    std::vector<std::vector<std::string>> lines(1);
    std::vector<const Accessor*> shown;
    for (const Accessor& field : accessors_) {
      if (!field.formats.contains(ResultFormat::Text)) continue;
      const auto is_needed_by = field.exceptions.text_column_if;
      if (is_needed_by != nullptr && std::ranges::none_of(rows, is_needed_by)) continue;
      shown.push_back(&field);
      if (!field.exceptions.ends_text_row) lines.front().push_back(field.name_in(ResultFormat::Text));
    }
    for (const Row& row : rows) {
      if (lines.size() > max_rows) break;
      lines.push_back(text_cells(shown, row));
    }
    return lines;
  }

 private:
  template <class>
  friend class FieldTable;

  static std::vector<std::string> text_cells(const std::vector<const Accessor*>& shown, const Row& row) {
    std::vector<std::string> cells;
    for (const Accessor* field : shown) {
      const FieldValue value = field->value_in(ResultFormat::Text, row);
      const bool ends_row = field->exceptions.ends_text_row;
      if (ends_row && std::holds_alternative<std::monostate>(value.node())) continue;
      cells.push_back(format_cell(value, "-"));
      if (ends_row) break;
    }
    return cells;
  }

  std::vector<Accessor> accessors_;
};

}  // namespace assay
