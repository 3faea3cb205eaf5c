#include "kernel/tesl/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/support/characters.h"
#include "kernel/support/diagnostic.h"

namespace assay::tesl {
namespace {

std::size_t length_of_word(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && (is_identifier_part(text[end]) || text[end] == '-' || text[end] == '\'') &&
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

std::vector<TeslToken> tokenize(const Span& text) {
  using Kind = TeslToken::Kind;
  std::vector<TeslToken> tokens;
  bool begins_line = true;
  for (Span rest = text; !rest.text().empty();) {
    const std::string_view ahead = rest.text();
    const auto pass = [&](std::size_t length) {
      const Span passed{text.source, rest.begin, rest.begin + std::min(length, ahead.size())};
      rest.begin = passed.end;
      return passed;
    };
    const auto add = [&](Kind kind, std::size_t length) {
      tokens.push_back({kind, std::exchange(begins_line, false), pass(length).text()});
    };
    if (is_space(ahead.front())) {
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
  // An error at the end points just after the last token, and not after any comments that follow it.
  const char* end = tokens.empty() ? text.text().begin() : tokens.back().text.end();
  tokens.push_back({Kind::End, true, {end, end}});
  return tokens;
}

}  // namespace assay::tesl
