#pragma once

#include <set>

#include "kernel/frontends/word/review_marks.h"

/// Error recovery for the translation from Word to .req.
namespace assay::word {

/// Collects the errors of a translation, which continues after each. It keeps one error per line, since
/// further ones are usually caused by the first.
class TranslationErrors {
 public:
  /// Runs `item`, and records the InputError that it throws, if any. Returns whether it succeeded.
  template <class Item>
  bool attempt(const Item& item) {
    try {
      item();
      return true;
    } catch (const InputError& error) {
      add(error);
      return false;
    }
  }

  void add(const InputError& error);
  void add(const Span& where, std::string message, std::string hint = {});

  void throw_if_any() const;
  /// Returns the errors as review marks (comments in the .req text), so that lint can report them and go on.
  std::vector<ReviewMark> as_marks() const;

 private:
  std::vector<Diagnostic> diagnostics_;
  std::set<std::string> locations_;
};

/// Returns the name of the mode or module that contains the span, as the subject of a review mark.
std::string enclosing_section_name(const Span& span);

}  // namespace assay::word
