#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

/// Results as plain data: named values that may be null, nested or listed. A feature describes its results in
/// these terms, and generic code writes them as JSON, CSV, HDF5 or text. See also field_table.h.
namespace assay {

class FieldValue;
using FieldList = std::vector<FieldValue>;

/// Named values, in the order in which they are written.
class Record {
 public:
  using Entry = std::pair<std::string, FieldValue>;

  Record() = default;
  Record(std::initializer_list<Entry> entries);

  const std::vector<Entry>& entries() const { return entries_; }
  void reserve(std::size_t count);
  /// Appends a value without looking for an earlier one of that name.
  void add(std::string name, FieldValue value);
  /// Takes the values of `other`. Each replaces the value of the same name, or else is appended.
  void update(Record other);

 private:
  std::vector<Entry> entries_;
};

using RecordVisitor = std::function<void(const Record&)>;
using FieldValueVisitor = std::function<void(const FieldValue&)>;

/// A list whose items are made while it is written, because they might not all fit in memory.
struct StreamedList {
  std::function<void(const FieldValueVisitor&)> for_each;
  bool has_one_item_per_line = false;  ///< A layout for very long lists, which saves the indentation.
};

/// A value that is computed when the writer reaches it, so it may depend on a StreamedList before it.
struct DeferredValue {
  std::function<FieldValue()> get;
};

/// One value of a record. It converts implicitly from the C++ types that results have. An empty optional
/// becomes null, and every format writes NaN as it writes null.
class FieldValue {
 public:
  using Node = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, FieldList,
                            Record, StreamedList, DeferredValue>;

  FieldValue() = default;
  template <std::same_as<bool> Flag>
  FieldValue(Flag flag) : node_(std::in_place_type<bool>, flag) {}
  template <std::signed_integral Integer>
  FieldValue(Integer number) : node_(std::in_place_type<std::int64_t>, number) {}
  template <std::unsigned_integral Count>
    requires(!std::same_as<Count, bool>)
  FieldValue(Count count) : node_(std::in_place_type<std::uint64_t>, count) {}
  FieldValue(double number);
  FieldValue(std::string text);
  FieldValue(std::string_view text);
  FieldValue(const char* text);
  FieldValue(const std::vector<std::string>& texts);
  FieldValue(FieldList list);
  FieldValue(Record record);
  FieldValue(StreamedList list);
  FieldValue(DeferredValue value);
  template <class T>
  FieldValue(std::optional<T> value) : FieldValue(value ? FieldValue(std::move(*value)) : FieldValue()) {}

  const Node& node() const { return node_; }
  Node& node() { return node_; }

 private:
  Node node_;
};

/// Formats a number, a Boolean or a text as the cell of a table. Null and NaN become `null_text`.
std::string format_cell(const FieldValue& value, std::string_view null_text);

template <class T>
std::optional<T> value_if(bool condition, T value) {
  return condition ? std::optional(std::move(value)) : std::nullopt;
}

inline std::optional<std::string> null_if_empty(const std::string& text) {
  return value_if(!text.empty(), text);
}

/// For the few fields that were released with null, and not "infinity", for an infinite number.
inline std::optional<double> null_if_infinite(double number) { return value_if(!std::isinf(number), number); }

/// Makes the `remark` cell of a CSV row. Empty remarks are left out, and the assumptions come last.
std::string join_remarks(std::vector<std::string> remarks, const std::vector<std::string>& assumptions = {});

}  // namespace assay
