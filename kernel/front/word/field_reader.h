#pragma once

#include <span>

#include "kernel/front/word/specification.h"

/// The code for reading template fields that modes, modules and the preface of a document have in common.
namespace assay::word {

/// Returns the location of the first line of the field's value, or of its keyword if it has no value.
Span span_of(const Field& field);

/// Parses the values of fields, and adds the fields that concern the whole model to the specification.
class FieldReader {
 public:
  FieldReader(Specification& into, Troubles& troubles) : into_(into), troubles_(troubles) {}

  Troubles& troubles() const { return troubles_; }

  /// Reads the fields that may appear anywhere, such as prose and requirements, and passes the other
  /// non-empty fields to `read_own`. It records errors and continues.
  void read(std::span<const Field> fields, Remarks& remarks,
            const std::function<void(const Field&)>& read_own);

  CodeParser parser_of(const Field& field) const;
  Block block_of(const Field& field) const { return parser_of(field).statements(); }
  /// Parses the field as one expression, and adds its comments to `annotations`. Throws InputError.
  Expression value_of(const Field& field, Remarks& remarks) const;

 private:
  bool read_common(const Field& field, Remarks& remarks);
  void read_initial(const Line& line);
  void read_tick(const Field& field);

  Specification& into_;
  Troubles& troubles_;
};

/// A heuristic for whether a line of prose may have been meant as code.
bool looks_like_code(std::string_view text);

/// Throws an InputError which says that the field belongs to `owner`, such as "mode" or "module".
[[noreturn]] void reject_misplaced(const Field& field, std::string_view home);

}  // namespace assay::word
