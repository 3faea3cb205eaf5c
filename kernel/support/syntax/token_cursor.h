#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kernel/support/syntax/grammar.h"
#include "kernel/support/syntax/lexer.h"

/// The base of the recursive-descent parsers.
namespace assay::syntax {

/// A position in a list of tokens, with lookahead. The `expect` methods throw InputError on a wrong token.
class TokenCursor {
 public:
  TokenCursor(Span text, const Grammar& grammar);

  const Grammar& grammar() const { return grammar_; }
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  bool next_is(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool next_is(Token::Kind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
  bool next_is_any(std::span<const std::string_view> texts) const;
  bool next_is_name() const { return next_is(Token::Kind::Word) && !next_is_any(grammar_.keywords); }
  bool at_end() const { return next_is(Token::Kind::End); }

  /// Returns the span of the next token, without consuming it.
  Span next_span() const { return span_of(peek()); }
  /// Returns the span from `first` to the end of the last consumed token.
  Span span_from(const Span& first) const { return first.through(span_of(tokens_[position_ - 1])); }

  Span take();
  /// Consumes the next token if it equals `text`, and returns whether it did.
  bool accept(std::string_view text);
  Span expect(std::string_view text);
  Span expect_name(std::string_view of_what);
  /// Consumes a quoted string, and returns the span between its quotation marks.
  Span expect_quoted(std::string_view what);
  /// Consumes a closing bracket. If it is missing, the error refers to the opening bracket.
  void expect_closing(std::string_view closer, const Span& opener);

  [[noreturn]] void reject_expected(std::string_view what, std::string hint = {}) const;

 private:
  Span span_of(const Token& token) const;
  std::string describe_next() const;

  Span text_;
  const Grammar& grammar_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace assay::syntax
