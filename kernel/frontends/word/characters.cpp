#include "kernel/frontends/word/characters.h"

#include <algorithm>
#include <array>
#include <optional>

#include "kernel/support/text.h"

namespace assay::word {
namespace {

struct CharacterReplacement {
  std::string_view original, ascii;
};

// clang-format off
constexpr auto replacements = std::to_array<CharacterReplacement>({
    // Spaces and invisible characters.
    {"\u00A0", " "}, {"\u2002", " "}, {"\u2003", " "}, {"\u2004", " "}, {"\u2005", " "}, {"\u2006", " "},
    {"\u2007", " "}, {"\u2008", " "}, {"\u2009", " "}, {"\u200A", " "}, {"\u202F", " "}, {"\u205F", " "},
    {"\u3000", " "}, {"\u00AD", ""}, {"\u200B", ""}, {"\u200C", ""}, {"\u200D", ""}, {"\u200E", ""},
    {"\u200F", ""}, {"\u2060", ""}, {"\uFEFF", ""},
    // Hyphens, dashes and the minus sign.
    {"\u2010", "-"}, {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"}, {"\u2014", "-"}, {"\u2212", "-"},
    {"‘", "'"}, {"’", "'"}, {"“", "\""}, {"”", "\""}, {"„", "\""}, {"…", "..."},
    {"。", "."}, {"、", ","}, {"【", "["}, {"】", "]"}, {"∶", ":"}, {"•", "*"},
    {"≤", "<="}, {"⩽", "<="}, {"≦", "<="}, {"≥", ">="}, {"⩾", ">="}, {"≧", ">="}, {"≠", "!="},
    {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"},
    {"∧", "&&"}, {"∨", "||"}, {"¬", "!"}, {"→", "->"}, {"⇒", "->"},
    {"π", "pi"}, {"\u00B5s", "us"}, {"\u03BCs", "us"}});
// clang-format on

/// Converts a full-width character at the start of the text. U+FF01 to U+FF5E repeat the printable ASCII
/// characters, in the same order.
std::optional<char> full_width_to_ascii(std::string_view text) {
  if (text.size() < 3 || text < "\uFF01" || text >= "\uFF5F") return std::nullopt;
  const auto six_bits = [&](std::size_t i) { return static_cast<unsigned char>(text[i]) & 0x3FU; };
  return static_cast<char>(' ' + ((six_bits(1) & 1U) << 6U) + six_bits(2));
}

}  // namespace

std::string normalize_characters(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto* found = is_ascii(text.front())
                            ? replacements.end()
                            : std::ranges::find_if(replacements, [&](const CharacterReplacement& r) {
                                return text.starts_with(r.original);
                              });
    if (found != replacements.end()) {
      result += found->ascii;
      text.remove_prefix(found->original.size());
    } else {
      const std::optional<char> narrow = full_width_to_ascii(text);
      result += narrow.value_or(text.front());
      text.remove_prefix(narrow ? 3 : 1);
    }
  }
  return result;
}

bool is_placeholder(std::string_view text) {
  constexpr auto words =
      std::to_array<std::string_view>({"", "-", "--", "/", ";", "n/a", "none", "none.", "无"});
  return std::ranges::count(words, lower_case(trimmed(text))) > 0;
}

std::string to_identifier(std::string_view text) {
  std::string name;
  bool has_gap = false;
  for (const char c : text) {
    if (is_identifier_part(c)) {
      if (has_gap && !name.empty() && name.back() != '_' && c != '_') name += '_';
      name += c;
    }
    has_gap = !is_identifier_part(c);
  }
  return name;
}

}  // namespace assay::word
