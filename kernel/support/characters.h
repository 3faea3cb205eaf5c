#pragma once

#include <string_view>

/// The classes of ASCII characters that the input languages share. Unlike those of <cctype>, they take any
/// `char` and ignore the locale.
namespace assay {

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_identifier_start(char c) { return is_letter(c) || c == '_'; }
constexpr bool is_identifier_part(char c) { return is_identifier_start(c) || is_digit(c); }

/// Whether the name occurs in the text, other than as a part of a longer identifier.
constexpr bool contains_identifier(std::string_view text, std::string_view name) {
  if (name.empty()) return false;
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_identifier_part(text[at - 1])) &&
        (end == text.size() || !is_identifier_part(text[end])))
      return true;
  }
  return false;
}

}  // namespace assay
