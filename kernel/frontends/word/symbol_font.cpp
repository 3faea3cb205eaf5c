#include "kernel/frontends/word/symbol_font.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "kernel/support/text.h"

namespace assay::word {
namespace {

/// Word may also store a glyph of a symbol font as this code point plus its 8-bit code. That is in Unicode's
/// private use area.
constexpr unsigned private_use = 0xF000;

enum class FontKind : std::uint8_t { Text, Symbol, Dingbats };

FontKind kind_of_font(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower == "symbol" || lower == "symbolmt" || lower == "symbol mt" ||
      lower.starts_with("standard symbols"))
    return FontKind::Symbol;
  constexpr std::array others{"wingdings",     "webdings", "zapfdingbats",
                              "zapf dingbats", "mt extra", "marlett"};
  return std::ranges::any_of(others, [&](const char* other) { return lower.starts_with(other); })
             ? FontKind::Dingbats
             : FontKind::Text;
}

/// Uses Adobe's Symbol encoding. Of the codes above 127, it knows only those that may occur in code or in
/// comments.
std::string decode_glyph(FontKind font, unsigned code) {
  constexpr std::string_view capitals = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
  constexpr std::string_view small = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
  constexpr std::size_t letter_bytes = 2;
  constexpr std::string_view unchanged = "!#%&()*+,-./0123456789:;<=>?[]_{|}";
  static const std::map<unsigned, const char*> signs{
      {0x22, "∀"}, {0x24, "∃"}, {0xA3, "≤"}, {0xA5, "∞"}, {0xAE, "→"}, {0xB0, "°"}, {0xB1, "±"},
      {0xB3, "≥"}, {0xB4, "×"}, {0xB7, "•"}, {0xB8, "÷"}, {0xB9, "≠"}, {0xBB, "≈"}, {0xBC, "…"},
      {0xD7, "⋅"}, {0xD8, "¬"}, {0xD9, "∧"}, {0xDA, "∨"}, {0xDE, "⇒"}};
  const auto character = static_cast<char>(code);
  if (code <= ' ' || (font == FontKind::Symbol && unchanged.find(character) != std::string_view::npos))
    return {character};
  if (font != FontKind::Symbol) return std::string(unknown_symbol);
  if (code >= 'A' && code <= 'Z')
    return std::string(capitals.substr(letter_bytes * (code - 'A'), letter_bytes));
  if (code >= 'a' && code <= 'z') return std::string(small.substr(letter_bytes * (code - 'a'), letter_bytes));
  return std::string(signs.contains(code) ? signs.at(code) : unknown_symbol);
}

/// Decodes one UTF-8 character.
unsigned code_point_of(std::string_view bytes) {
  unsigned code =
      static_cast<unsigned char>(bytes.front()) & (bytes.size() == 1 ? 0xFFU : 0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
}

}  // namespace

std::string decode_symbol_fonts(std::string_view text, std::string_view ascii_font,
                                std::string_view other_font) {
  const FontKind of_ascii = kind_of_font(ascii_font);
  const FontKind of_others = kind_of_font(other_font);
  if (of_ascii == FontKind::Text && of_others == FontKind::Text) return std::string(text);
  std::string drawn;
  while (!text.empty()) {
    const std::string_view longest = text.substr(0, 4);
    const std::string_view bytes(longest.begin(),
                                 std::find_if_not(longest.begin() + 1, longest.end(), is_utf8_continuation));
    text.remove_prefix(bytes.size());
    const unsigned code = code_point_of(bytes);
    const bool is_private = (code & ~0xFFU) == private_use;
    const FontKind font = code < 0x80 || (is_private && of_others == FontKind::Text) ? of_ascii : of_others;
    const bool is_of_font = is_private || (code <= 0xFF && bytes != "\u00A0");
    drawn += font != FontKind::Text && is_of_font ? decode_glyph(font, code & 0xFFU) : std::string(bytes);
  }
  return drawn;
}

std::string decode_inserted_symbol(std::string_view font, std::string_view code) {
  unsigned number = 0;
  std::from_chars(code.begin(), code.end(), number, 16);
  number &= ~private_use;
  return number >= ' ' && number <= 0xFF ? decode_glyph(kind_of_font(font), number)
                                         : std::string(unknown_symbol);
}

}  // namespace assay::word
