#pragma once

#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/token_stream.h"
#include "kernel/tesl/grammar.h"

/// The base of the TESL parser.
namespace assay::tesl {

/// The tokens of a text, with TESL's rules for reserved words and for the end of a statement. Its functions
/// throw InputError.
class TeslTokenCursor : public syntax::TokenStream {
 public:
  using Kind = syntax::Token::Kind;

  explicit TeslTokenCursor(const Span& text) : TokenStream(text, grammar()) {}

  /// Whether the next token is a word that is not reserved.
  bool next_is_name() const;
  /// Whether the next token is a word, and the token after it is `text`.
  bool next_is_word_before(std::string_view text) const { return next_is(Kind::Word) && next_is(text, 1); }
  /// A new line continues the previous statement, unless its first token can begin a statement.
  bool is_at_end_of_statement() const;

  void expect(std::string_view text);
  [[noreturn]] void reject_expected(std::string_view what, std::string hint = {}) const;
  /// Recovers from an error, by skipping the rest of the statement that began at `first`.
  void skip_statement(const Span& first);
};

/// Whether the error is only that the text ends in the middle of a statement or a comment.
bool is_incomplete_input(const InputError& error);

}  // namespace assay::tesl
