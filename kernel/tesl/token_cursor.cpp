#include "kernel/tesl/token_cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "kernel/support/text.h"

namespace assay::tesl {
namespace {

constexpr std::string_view end_of_text = "the end of the text";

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

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

std::size_t length_of_word(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() &&
         (is_letter(text[end]) || is_digit(text[end]) ||
          std::string_view("_-'").find(text[end]) != std::string_view::npos) &&
         !text.substr(end).starts_with("->"))
    ++end;
  return end;
}

/// Returns 0 if the text does not begin with a number. A malformed number is left for the parser to reject.
std::size_t length_of_number(std::string_view text) {
  std::size_t end = text.substr(0, 1).find_first_of("+-~") == 0 ? 1 : 0;
  const std::size_t first_digit = end + (text.substr(end).starts_with('.') ? 1 : 0);
  if (first_digit >= text.size() || !is_digit(text[first_digit])) return 0;
  const auto follows_e = [&] {
    return (text[end] == '-' || text[end] == '+') && (text[end - 1] == 'e' || text[end - 1] == 'E');
  };
  for (++end;
       end < text.size() && (is_digit(text[end]) || is_letter(text[end]) || text[end] == '.' || follows_e());)
    ++end;
  return end;
}

std::size_t length_of_symbol(std::string_view text) {
  constexpr auto symbols =
      std::to_array<std::string_view>({"<=>", "=>", "->", "/\\", "\\/", "(", ")", "[", "]", "<", ">", ",",
                                       "=", "+", "-", "*", "/", "!", "#"});
  const auto* found =
      std::ranges::find_if(symbols, [&](std::string_view symbol) { return text.starts_with(symbol); });
  return found != symbols.end() ? found->size() : 0;
}

}  // namespace

// TESL does not use `syntax::tokenize`, because the two agree only on comments. In TESL, a word may contain
// `-` and
// `'`, a sign belongs to its number, a malformed number is one token, and a line break can end a statement.
TeslTokenCursor::TeslTokenCursor(const Span& text) {
  bool begins_line = true;
  for (Span rest = text; !rest.text().empty();) {
    const std::string_view ahead = rest.text();
    const auto pass = [&](std::size_t length) {
      const Span passed{text.source, rest.begin, rest.begin + std::min(length, ahead.size())};
      rest.begin = passed.end;
      return passed;
    };
    const auto add = [&](Kind kind, std::size_t length) {
      tokens_.push_back({kind, pass(length), std::exchange(begins_line, false)});
    };
    if (std::isspace(static_cast<unsigned char>(ahead.front())) != 0) {
      begins_line = pass(1).text().find_first_of("\r\n") == 0 || begins_line;
    } else if (ahead.starts_with("//")) {
      pass(ahead.find_first_of("\r\n"));
    } else if (ahead.starts_with("/*")) {
      if (ahead.find("*/", 2) == std::string_view::npos)
        reject(pass(2), fmt::format("this comment goes on to {}", end_of_text));
      begins_line = pass(ahead.find("*/", 2) + 2).text().find('\n') != std::string_view::npos || begins_line;
    } else if (is_letter(ahead.front()) || ahead.front() == '@') {
      add(ahead.front() == '@' ? Kind::Directive : Kind::Word, length_of_word(ahead));
    } else if (const std::size_t digits = length_of_number(ahead)) {
      add(Kind::Number, digits);
    } else if (const std::size_t length = length_of_symbol(ahead)) {
      add(Kind::Punctuation, length);
    } else {
      reject(pass(1), "this character has no meaning in TESL");
    }
  }
  const std::size_t end = tokens_.empty() ? text.begin : tokens_.back().span.end;
  tokens_.push_back({Kind::End, {text.source, end, end}, true});
}

bool TeslTokenCursor::next_is_name() const {
  return next_is(Kind::Word) && !continuing_words.contains(next_span().text()) &&
         !begins_statement(next_span().text());
}

bool TeslTokenCursor::is_at_end_of_statement() const {
  return begins_line() && (next_is(Kind::End) || next_is(Kind::Directive) || next_is_name() ||
                           begins_statement(next_span().text()));
}

Span TeslTokenCursor::take() { return tokens_[next_is(Kind::End) ? position_ : position_++].span; }

bool TeslTokenCursor::accept(std::string_view text) {
  if (!next_is(text)) return false;
  take();
  return true;
}

void TeslTokenCursor::expect(std::string_view text) {
  if (!accept(text)) reject_expected(fmt::format("'{}'", text));
}

void TeslTokenCursor::reject_expected(std::string_view what, std::string hint) const {
  if (next_is(Kind::End)) reject(next_span(), fmt::format("expected {}, but found {}", what, end_of_text));
  if (hint.empty() && next_is(Kind::Word) && !next_is_name() && what == "a clock")
    hint = "this word is reserved";
  if (!is_at_end_of_statement() || position_ == 0)
    reject(next_span(), fmt::format("expected {}, but found '{}'", what, printable(next_span().text())),
           std::move(hint));
  const Span& last = tokens_[position_ - 1].span;
  reject({last.source, last.end, last.end}, fmt::format("expected {} after this", what), std::move(hint));
}

void TeslTokenCursor::skip_statement(const Span& first) {
  if (next_span().begin == first.begin) take();
  while (!is_at_end_of_statement()) take();
}

bool is_incomplete_input(const InputError& error) {
  return error.diagnostics().front().message.ends_with(end_of_text);
}

}  // namespace assay::tesl
