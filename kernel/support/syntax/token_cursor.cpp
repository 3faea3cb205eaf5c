#include "kernel/support/syntax/token_cursor.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::syntax {

TokenCursor::TokenCursor(Span text, const Grammar& grammar)
    : text_(std::move(text)), grammar_(grammar), tokens_(tokenize(text_, grammar)) {}

bool TokenCursor::next_is_any(std::span<const std::string_view> texts) const {
  return std::ranges::find(texts, peek().text) != texts.end();
}

Span TokenCursor::take() {
  Span span = next_span();
  if (!at_end()) ++position_;
  return span;
}

bool TokenCursor::accept(std::string_view text) {
  if (!next_is(text)) return false;
  ++position_;
  return true;
}

Span TokenCursor::expect(std::string_view text) {
  if (next_is(text)) return take();
  if (position_ > 0 && text == ";") {
    // If the next token is on a later line, report the missing semicolon right after the previous token.
    Span gap = span_of(tokens_[position_ - 1]);
    gap.begin = gap.end;
    if (gap.through(next_span()).text().find_first_of("\r\n") != std::string_view::npos) {
      reject(gap, fmt::format("expected ';' before {}", describe_next()));
    }
  }
  reject_expected(fmt::format("'{}'", text));
}

Span TokenCursor::expect_name(std::string_view of_what) {
  if (!next_is_name()) {
    reject_expected(fmt::format("the name of {}", of_what),
                    next_is(Token::Kind::Word) ? "that word is reserved" : "");
  }
  return take();
}

Span TokenCursor::expect_quoted(std::string_view what) {
  if (!next_is(Token::Kind::Quoted)) reject_expected(fmt::format("{} in quotation marks", what));
  const Span quoted = take();
  return {quoted.source, quoted.begin + 1, quoted.end - 1};
}

void TokenCursor::expect_closing(std::string_view closer, const Span& opener) {
  if (accept(closer)) return;
  if (at_end() || next_is(";")) reject(opener, fmt::format("this '{}' is never closed", opener.text()));
  reject_expected(fmt::format("'{}'", closer), fmt::format("a '{}' is still open", opener.text()));
}

void TokenCursor::reject_expected(std::string_view what, std::string hint) const {
  Span where = next_span();
  if (at_end() && position_ > 0) where.begin = where.end = span_of(tokens_[position_ - 1]).end;
  reject(where, fmt::format("expected {}, but found {}", what, describe_next()), std::move(hint));
}

Span TokenCursor::span_of(const Token& token) const {
  const auto begin = static_cast<std::size_t>(token.text.data() - text_.source->text.data());
  return {text_.source, begin, begin + token.text.size()};
}

std::string TokenCursor::describe_next() const {
  return at_end() ? "the end of the text" : fmt::format("'{:.40}'", peek().text);
}

}  // namespace assay::syntax
