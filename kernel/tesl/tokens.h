#pragma once

#include <vector>

#include "kernel/base/diagnostic.h"

namespace assay::tesl {

/// The words of a text, and a place among them. All of it throws InputError.
class Tokens {
 public:
  enum class Kind : std::uint8_t { Word, Directive, Number, Mark, End };

  explicit Tokens(const Span& text);

  bool sees(Kind kind) const { return next().kind == kind; }
  bool sees(std::string_view text) const { return next().span.text() == text; }
  /// A word that is not reserved.
  bool sees_name() const;
  /// A word, and then that.
  bool sees_after(std::string_view text) const {
    return sees(Kind::Word) && tokens_[place_ + 1].span.text() == text;
  }
  bool begins_line() const { return next().begins_line; }
  /// A line goes on with the statement before it, unless it begins as a statement does.
  bool is_at_end_of_statement() const;
  const Span& here() const { return next().span; }
  Span since(const Span& first) const { return first.through(tokens_[place_ - 1].span); }

  Span take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void expected(std::string_view what, std::string hint = {}) const;
  /// After an error in the statement that began there.
  void skip_statement(const Span& first);

 private:
  struct Token {
    Kind kind;
    Span span;
    bool begins_line;
  };

  const Token& next() const { return tokens_[place_]; }

  std::vector<Token> tokens_;
  std::size_t place_ = 0;
};

/// Whether the error is only that the text stops in the middle of a statement or comment.
bool is_unfinished(const InputError& error);

}  // namespace assay::tesl
