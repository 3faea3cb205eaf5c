#pragma once

#include <toml++/toml.h>

#include <functional>

#include "kernel/base/diagnostic.h"

/// Reads TOML files with toml++, and gives each key and value a Span for error messages.
namespace assay::syntax {

/// A key and its value. The accessors throw InputError if the value has another type.
struct Field {
  std::string key;   ///< The normalised key: in lower case, with '_' for '-'.
  std::string name;  ///< The key as the user wrote it.
  Span key_span;
  const toml::node& value;
  Span value_span;

  std::string text() const;
  bool flag() const;
};

/// A parsed TOML file together with its source text.
class TomlFile {
 public:
  /// Throws InputError on a syntax error.
  explicit TomlFile(const Source& source);

  const Span& text() const { return text_; }
  const toml::table& root() const { return root_; }
  Span span_of(const toml::source_region& region) const;

  /// Returns the fields in the order in which they appear in the file.
  std::vector<Field> fields_of(const toml::table& table) const;
  /// Visits the fields in file order, and rejects two keys that are equal after normalisation. Errors are
  /// added to `errors`, and the loop continues after them.
  void for_each_field(const toml::table& table, Diagnostics& errors,
                      const std::function<void(const Field&)>& take) const;
  /// Returns the items of an array, or the field itself if it is not an array.
  std::vector<Field> items_of(const Field& field) const;
  std::vector<std::string> texts_of(const Field& field) const;
  /// Returns "name=value" strings as --const takes them. The field may hold such strings or a table.
  std::vector<std::string> constants_of(const Field& field) const;
  /// Returns the content of a string as a span, so that errors in a part of it point into this file.
  Span inside(const Field& field) const;

 private:
  std::size_t offset_of(toml::source_position position) const;

  Span text_;
  std::vector<std::size_t> line_starts_{0};
  toml::table root_;
};

[[noreturn]] void reject_key(const Field& field, const std::vector<std::string>& known);

}  // namespace assay::syntax
