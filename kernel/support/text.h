#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

/// Small helpers for UTF-8 strings.
namespace assay {

/// Whether the byte is a UTF-8 continuation byte, that is, not the first byte of its character.
inline bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

/// Replaces control characters by spaces. Tabs would break alignment, and others could control the terminal.
inline std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return result;
}

inline constexpr std::string_view white_space = " \t\r\n";

/// Returns the text without any of the `characters` at its start or its end.
inline std::string_view trimmed(std::string_view text, std::string_view characters = white_space) {
  text = text.substr(0, text.find_last_not_of(characters) + 1);
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// Removes the first word, and any white space before it, from the text. Returns that word, which is empty if
/// the text has none.
inline std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(white_space));
  text.remove_prefix(word.size());
  return word;
}

/// Returns the parts between the separators, including the empty ones. An empty text has no parts.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; !text.empty() && begin <= text.size(); begin += parts.back().size() + 1)
    parts.push_back(text.substr(begin, text.find(separator, begin) - begin));
  return parts;
}

}  // namespace assay
