#pragma once

#include <string>
#include <string_view>

namespace assay::word {

inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
inline bool is_letter_or_digit(char c) { return is_letter(c) || is_digit(c); }

/// With ASCII in place of what a word processor or a Chinese keyboard makes of it.
std::string plain(std::string_view text);

std::string_view trimmed(std::string_view text);

/// What stands in a blank that is not needed: nothing, a dash, or a word such as "none".
bool says_nothing(std::string_view text);

/// Its runs of letters and digits, joined by underscores: START_Mode for "START Mode".
std::string identifier_from(std::string_view text);

}  // namespace assay::word
