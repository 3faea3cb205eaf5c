#pragma once

#include <string>
#include <vector>

#include "kernel/base/diagnostic.h"

/// The comments by which a translation asks for a second look: `// review KIND SUBJECT: message`.
namespace assay::word {

struct Mark {
  static constexpr std::string_view initial_value = "initial-value";
  static constexpr std::string_view undeclared = "undeclared";
  static constexpr std::string_view translation = "translation";
  static constexpr std::string_view error = "error";

  std::string_view kind;
  std::string subject;  ///< One name.
  std::string message;
  Span span;

  /// What follows the slashes.
  std::string spell() const;
};

/// The text on one line, and such that no part of it is taken for a mark or a waiver.
std::string as_plain_comment(std::string_view text);

/// As warnings. It leaves out those that a comment `// waive KIND [SUBJECT]: reason` answers.
std::vector<Diagnostic> unwaived_marks(const Source& source);

}  // namespace assay::word
