#include "kernel/tesl/token_cursor.h"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "kernel/support/text.h"

namespace assay::tesl {
namespace {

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
  return peek().begins_line &&
         (at_end() || next_is(Kind::Directive) || next_is_name() || begins_statement(peek().text));
}

void TeslTokenCursor::expect(std::string_view text) {
  if (!accept(text)) reject_expected(fmt::format("'{}'", text));
}

void TeslTokenCursor::reject_expected(std::string_view what, std::string hint) const {
  if (at_end()) reject(next_span(), fmt::format("expected {}, but found {}", what, end_of_text));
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
  return error.diagnostics().front().message.ends_with(end_of_text);
}

}  // namespace assay::tesl
