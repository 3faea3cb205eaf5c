#pragma once

#include <vector>

#include "kernel/support/diagnostic.h"

/// The lexer of TESL.
namespace assay::tesl {

/// The tokens of a text, and a position among them. Its functions throw InputError.
class TeslTokenCursor {
 public:
  enum class Kind : std::uint8_t { Word, Directive, Number, Punctuation, End };

  explicit TeslTokenCursor(const Span& text);

  bool next_is(Kind kind) const { return next().kind == kind; }
  bool next_is(std::string_view text) const { return next().span.text() == text; }
  /// Whether the next token is a word that is not reserved.
  bool next_is_name() const;
  /// Whether the next token is a word, and the token after it is `text`.
  bool next_is_word_before(std::string_view text) const {
    return next_is(Kind::Word) && tokens_[position_ + 1].span.text() == text;
  }
  bool begins_line() const { return next().begins_line; }
  /// A new line continues the previous statement, unless its first token can begin a statement.
  bool is_at_end_of_statement() const;
  const Span& next_span() const { return next().span; }
  Span span_from(const Span& first) const { return first.through(tokens_[position_ - 1].span); }

  Span take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void reject_expected(std::string_view what, std::string hint = {}) const;
  /// Recovers from an error, by skipping the rest of the statement that began at `first`.
  void skip_statement(const Span& first);

 private:
  struct Token {
    Kind kind;
    Span span;
    bool begins_line;
  };

  const Token& next() const { return tokens_[position_]; }

  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

/// Whether the error is only that the text ends in the middle of a statement or a comment.
bool is_incomplete_input(const InputError& error);

}  // namespace assay::tesl
