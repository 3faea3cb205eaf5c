#include "kernel/tesl/grammar.h"

#include <array>

#include "kernel/support/characters.h"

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

std::optional<syntax::Token> scan_word_or_number(std::string_view text) {
  using enum syntax::Token::Kind;
  if (is_letter(text.front()) || text.front() == '@')
    return syntax::Token{text.front() == '@' ? Directive : Word, text.substr(0, length_of_word(text))};
  if (const std::size_t length = length_of_number(text)) return syntax::Token{Real, text.substr(0, length)};
  return std::nullopt;
}

constexpr auto symbols = std::to_array<std::string_view>(
    {"<=>", "=>", "->", "/\\", "\\/", "(", ")", "[", "]", "<", ">", ",", "=", "+", "-", "*", "/", "!", "#"});

}  // namespace

const syntax::Grammar& grammar() {
  static constexpr syntax::Grammar tesl{
      .symbols = symbols, .has_block_comments = true, .scan_word_or_number = scan_word_or_number};
  return tesl;
}

}  // namespace assay::tesl
