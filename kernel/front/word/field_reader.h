#pragma once

#include <span>

#include "kernel/front/word/specification.h"

namespace assay::word {

/// Of the first line of its value, or else of its keyword.
Span span_of(const Field& field);

/// What the readers of modes and of modules share.
class FieldReader {
 public:
  FieldReader(Specification& into, Troubles& troubles) : into_(into), troubles_(troubles) {}

  Troubles& troubles() const { return troubles_; }

  /// Reads the fields that may stand anywhere, such as prose and requirements, and gives `read_own` the
  /// others that are filled in. It goes on past errors.
  void read(std::span<const Field> fields, Remarks& remarks,
            const std::function<void(const Field&)>& read_own);

  CodeParser parser_of(const Field& field) const;
  Block block_of(const Field& field) const { return parser_of(field).statements(); }
  /// Throws InputError.
  Expression value_of(const Field& field, Remarks& remarks) const;

 private:
  bool read_common(const Field& field, Remarks& remarks);
  void read_initial(const Line& line);
  void read_tick(const Field& field);

  Specification& into_;
  Troubles& troubles_;
};

/// Whether a line that nothing will read may have been meant to count.
bool looks_like_code(std::string_view text);

/// Throws InputError, which says that it belongs to a mode or a module.
[[noreturn]] void reject_misplaced(const Field& field, std::string_view home);

}  // namespace assay::word
