#pragma once

#include <string>
#include <string_view>

/// Text helpers for Word documents, which undo typographic and full-width characters.
namespace assay::word {

inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
inline bool is_letter_or_digit(char c) { return is_letter(c) || is_digit(c); }

/// Replaces the characters that a word processor or a Chinese keyboard produces with their ASCII equivalents.
std::string normalize_characters(std::string_view text);

/// Whether the text only says that a field is not used: it is empty, a dash, or a word such as "none".
bool is_placeholder(std::string_view text);

/// Joins the runs of letters and digits with underscores: "START Mode" becomes START_Mode.
std::string to_identifier(std::string_view text);

}  // namespace assay::word
