#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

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

}  // namespace assay
