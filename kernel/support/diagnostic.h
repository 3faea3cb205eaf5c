#pragma once

#include <exception>
#include <string>
#include <vector>

#include "kernel/support/source.h"

/// Compiler-style messages about a user's input: how they are represented, printed, thrown and collected.
namespace assay {

struct Diagnostic {
  Span span;  ///< If it has no source, the message is about the command as a whole.
  std::string message;
  std::string hint;                ///< How to fix the problem, if that is known.
  std::vector<std::string> notes;  ///< Further details, one line each.
  std::string_view severity = "error";
  std::string_view kind = "error";    ///< The category under which `assay lint` reports it.
  std::vector<std::string> subjects;  ///< The names that the message is about, for `assay lint`.
};

/// Returns "file:line:column".
std::string format_location(const Span& span);

/// Returns "file:line:column: error: message", then the source line with a caret, then a line break.
std::string render(const Diagnostic& diagnostic);

/// An error in the input or on the command line, which the user has to fix.
class InputError : public std::exception {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  /// Returns the text of all diagnostics.
  const char* what() const noexcept override { return rendered_.c_str(); }

 private:
  std::vector<Diagnostic> diagnostics_;
  std::string rendered_;
};

/// Throws an InputError with one diagnostic.
[[noreturn]] void reject(const Span& where, std::string message, std::string hint = {});
[[noreturn]] void reject(std::string message, std::string hint = {});

/// Collects the errors of independent items, so that one pass can report them all.
class Diagnostics {
 public:
  Diagnostics() = default;
  explicit Diagnostics(std::size_t max_errors) : max_errors_(max_errors) {}

  /// Calls `item` and records any InputError that it throws. Returns true if it threw none.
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

  /// Ignores duplicates. Throws all errors found so far once their number reaches the limit.
  void add(const InputError& error);
  void throw_if_any() const;
  const std::vector<Diagnostic>& found() const { return found_; }

 private:
  std::size_t max_errors_ = 20;
  std::vector<Diagnostic> found_;
};

}  // namespace assay
