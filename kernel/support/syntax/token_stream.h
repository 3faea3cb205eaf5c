#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "kernel/support/syntax/lexer.h"

namespace assay::syntax {

/// A position in a list of tokens, with lookahead. It knows nothing of a language, and reports no errors.
class TokenStream {
 public:
  TokenStream(const Span& text, const Grammar& grammar)
      : source_(text.source), tokens_(tokenize(text, grammar)) {}

  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  bool next_is(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool next_is(Token::Kind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
  bool at_start() const { return position_ == 0; }
  bool at_end() const { return next_is(Token::Kind::End); }

  /// Returns the span of the next token, without consuming it.
  Span next_span() const { return span_of(peek()); }
  /// Returns the empty span just after the last consumed token.
  Span end_of_previous() const {
    const std::size_t end = span_of(tokens_[position_ - 1]).end;
    return {source_, end, end};
  }
  /// Returns the span from `first` to the end of the last consumed token.
  Span span_from(const Span& first) const { return first.through(span_of(tokens_[position_ - 1])); }

  Span take() { return span_of(tokens_[at_end() ? position_ : position_++]); }
  /// Consumes the next token if it equals `text`, and returns whether it did.
  bool accept(std::string_view text) {
    if (!next_is(text)) return false;
    ++position_;
    return true;
  }

 private:
  Span span_of(const Token& token) const {
    const auto begin = static_cast<std::size_t>(token.text.data() - source_->text.data());
    return {source_, begin, begin + token.text.size()};
  }

  std::shared_ptr<const Source> source_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
};

}  // namespace assay::syntax
