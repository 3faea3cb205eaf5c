#pragma once

#include <exception>
#include <string>
#include <vector>

#include "kernel/base/source.h"

namespace assay {

struct Diagnostic {
  Span span;  ///< Without a source, the message is about the command as a whole.
  std::string message;
  std::string hint;                ///< The mend, where one is known.
  std::vector<std::string> notes;  ///< Circumstances, a line each.
  std::string_view severity = "error";
  std::string_view kind = "error";    ///< To `assay lint`.
  std::vector<std::string> subjects;  ///< The names that it is about, for the same.
};

/// "file:line:column".
std::string locate(const Span& span);

/// "file:line:column: error: message", then the line with a caret. Ends with a line break.
std::string render(const Diagnostic& diagnostic);

/// Input or usage that the user has to mend.
class InputError : public std::exception {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  /// Every diagnostic, rendered.
  const char* what() const noexcept override { return rendered_.c_str(); }

 private:
  std::vector<Diagnostic> diagnostics_;
  std::string rendered_;
};

[[noreturn]] void reject(const Span& where, std::string message, std::string hint = {});
[[noreturn]] void reject(std::string message, std::string hint = {});

/// Gathers the errors of independent items, so that one pass reports them all.
class Diagnostics {
 public:
  Diagnostics() = default;
  explicit Diagnostics(std::size_t most) : most_(most) {}

  /// Runs `item` and keeps what it rejects. Returns whether it went well.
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

  /// Drops repeats, and gives up by throwing once there are more than anyone would read.
  void add(const InputError& error);
  void throw_if_any() const;
  const std::vector<Diagnostic>& found() const { return found_; }

 private:
  std::size_t most_ = 20;
  std::vector<Diagnostic> found_;
};

}  // namespace assay
