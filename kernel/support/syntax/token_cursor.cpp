#include "kernel/support/syntax/token_cursor.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::syntax {

TokenCursor::TokenCursor(const Span& text, const Grammar& grammar)
    : TokenStream(text, grammar), grammar_(grammar) {}

bool TokenCursor::next_is_any(std::span<const std::string_view> texts) const {
  return std::ranges::find(texts, peek().text) != texts.end();
}

Span TokenCursor::expect(std::string_view text) {
  if (next_is(text)) return take();
  if (!at_start() && text == ";") {
    // If the next token is on a later line, report the missing semicolon right after the previous token.
    const Span gap = end_of_previous();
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
  const Span where = at_end() && !at_start() ? end_of_previous() : next_span();
  reject(where, fmt::format("expected {}, but found {}", what, describe_next()), std::move(hint));
}

std::string TokenCursor::describe_next() const {
  return at_end() ? "the end of the text" : fmt::format("'{:.40}'", peek().text);
}

}  // namespace assay::syntax
