#pragma once

#include <toml++/toml.h>

#include <functional>

#include "kernel/support/diagnostic.h"

/// Reads TOML files with toml++, and gives each key and value a Span for error messages.
namespace assay::syntax {

/// A key and its value. The accessors throw InputError if the value has another type.
struct TomlField {
  std::string key;   ///< The normalised key: in lower case, with '_' for '-'.
  std::string name;  ///< The key as the user wrote it.
  Span key_span;
  const toml::node& value;
  Span value_span;

  std::string as_string() const;
  bool as_bool() const;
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
  std::vector<TomlField> fields_of(const toml::table& table) const;
  /// Visits the fields in file order, and rejects two keys that are equal after normalisation. Errors are
  /// added to `errors`, and the loop continues after them.
  void for_each_field(const toml::table& table, Diagnostics& errors,
                      const std::function<void(const TomlField&)>& visit) const;
  /// Returns the items of an array, or the field itself if it is not an array.
  std::vector<TomlField> items_of(const TomlField& field) const;
  std::vector<std::string> strings_of(const TomlField& field) const;
  /// Returns "name=value" strings as the option for constants takes them. The field may hold such strings or
  /// a table.
  std::vector<std::string> constants_of(const TomlField& field) const;
  /// Returns the content of a string as a span, so that errors in a part of it point into this file.
  Span string_content_span(const TomlField& field) const;

 private:
  std::size_t offset_of(toml::source_position position) const;

  Span text_;
  std::vector<std::size_t> line_starts_{0};
  std::vector<std::size_t> continuations_;  // The offsets of the bytes that do not begin a character.
  toml::table root_;
};

[[noreturn]] void reject_unknown_key(const TomlField& field, const std::vector<std::string>& known);

}  // namespace assay::syntax
