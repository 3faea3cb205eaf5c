#pragma once

#include <string>

#include "kernel/support/syntax/grammar.h"
#include "kernel/support/syntax/lexer.h"
#include "kernel/support/syntax/token_stream.h"

/// The base of the recursive-descent parsers.
namespace assay::syntax {

/// The tokens of a text in a language that has a Grammar. The `expect` methods throw InputError on a wrong
/// token.
class TokenCursor : public TokenStream {
 public:
  TokenCursor(const Span& text, const Grammar& grammar);

  const Grammar& grammar() const { return grammar_; }
  bool next_is_any(std::span<const std::string_view> texts) const;
  bool next_is_name() const { return next_is(Token::Kind::Word) && !next_is_any(grammar_.keywords); }

  Span expect(std::string_view text);
  Span expect_name(std::string_view of_what);
  /// Consumes a quoted string, and returns the span between its quotation marks.
  Span expect_quoted(std::string_view what);
  /// Consumes a closing bracket. If it is missing, the error refers to the opening bracket.
  void expect_closing(std::string_view closer, const Span& opener);

  [[noreturn]] void reject_expected(std::string_view what, std::string hint = {}) const;

 private:
  std::string describe_next() const;

  const Grammar& grammar_;
};

}  // namespace assay::syntax
