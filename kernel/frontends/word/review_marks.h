#pragma once

#include <string>
#include <vector>

#include "kernel/support/diagnostic.h"

/// Review marks: the comments with which a translation asks the user to check a guess or a correction. They
/// have the form `// review KIND SUBJECT: message`.
namespace assay::word {

struct ReviewMark {
  static constexpr std::string_view initial_value = "initial-value";
  static constexpr std::string_view undeclared = "undeclared";
  static constexpr std::string_view translation = "translation";
  static constexpr std::string_view error = "error";

  std::string_view kind;
  std::string subject;  ///< A single name.
  std::string message;
  Span span;

  /// Returns the text of the comment, without the leading slashes.
  std::string to_string() const;
};

/// Puts the text on one line, and alters it so that no part of it is mistaken for a review mark or a waiver.
std::string escape_comment(std::string_view text);

/// Returns the review marks of the source as warnings, except those that have a *waiver*. That is a comment
/// `// waive KIND [SUBJECT]: reason`, with which the user accepts a mark.
std::vector<Diagnostic> unwaived_marks(const Source& source);

}  // namespace assay::word
