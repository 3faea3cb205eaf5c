#include "kernel/tesl/token_cursor.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "kernel/support/text.h"

namespace assay::tesl {
namespace {

/// A message ends in these words if more text could remove the error.
constexpr std::string_view end_of_text = "the end of the text";

/// The reserved words that can only continue a statement. They cannot be the name of a clock.
const std::set<std::string_view> continuing_words{
    "sporadic", "periodic", "offset",    "implies", "when",        "not",      "delayed",
    "by",       "on",       "with",      "reset",   "immediately", "filtered", "every",
    "starting", "at",       "sustained", "from",    "to",          "weakly",   "strictly",
    "precedes", "excludes", "kills",     "next",    "until",       "select",   "in",
    "strict",   "now",      "pre",       "d",       "relation",    "U"};

bool begins_statement(std::string_view word) {
  return word == "tag" || word == "time" || word == "trel" || word == "await" ||
         ((word.ends_with("-clock") || word.ends_with("-quantity")) &&
          std::set<std::string_view>{"unit", "U", "int", "Z", "rational", "Q", "decimal", "D"}.contains(
              word.substr(0, word.rfind('-'))));
}

}  // namespace

bool TeslTokenCursor::next_is_name() const {
  return next_is(Kind::Word) && !continuing_words.contains(peek().text) && !begins_statement(peek().text);
}

bool TeslTokenCursor::is_at_end_of_statement() const {
  if (at_end()) return true;
  const bool begins_line =
      at_start() ||
      end_of_previous().through(next_span()).text().find_first_of("\r\n") != std::string_view::npos;
  return begins_line && (next_is(Kind::Directive) || next_is_name() || begins_statement(peek().text));
}

void TeslTokenCursor::expect(std::string_view text) {
  if (!accept(text)) reject_expected(fmt::format("'{}'", text));
}

void TeslTokenCursor::reject_expected(std::string_view what, std::string hint) const {
  // An error at the end points just after the last token, and not after any comments that follow it.
  if (at_end())
    reject(at_start() ? next_span() : end_of_previous(),
           fmt::format("expected {}, but found {}", what, end_of_text));
  if (hint.empty() && next_is(Kind::Word) && !next_is_name() && what == "a clock")
    hint = "this word is reserved";
  if (!is_at_end_of_statement() || at_start())
    reject(next_span(), fmt::format("expected {}, but found '{}'", what, printable(peek().text)),
           std::move(hint));
  reject(end_of_previous(), fmt::format("expected {} after this", what), std::move(hint));
}

void TeslTokenCursor::skip_statement(const Span& first) {
  if (next_span().begin == first.begin) take();
  while (!is_at_end_of_statement()) take();
}

bool is_incomplete_input(const InputError& error) {
  const std::string& message = error.diagnostics().front().message;
  return message.ends_with(end_of_text) || message == syntax::unclosed_comment_message;
}

}  // namespace assay::tesl
