#pragma once

#include <string>
#include <string_view>

/// Decodes text in fonts such as Symbol and Wingdings, whose glyphs differ from their character codes. For
/// example, Symbol draws an m as μ.
namespace assay::word {

inline constexpr std::string_view unknown_symbol = "⟨symbol⟩";

/// Returns the text as it is drawn, in UTF-8. Word uses one font for ASCII, and another for the rest of
/// Latin-1.
std::string decode_symbol_fonts(std::string_view text, std::string_view ascii_font,
                                std::string_view other_font);

/// Decodes the result of Insert Symbol, which is a font and a hexadecimal character code.
std::string decode_inserted_symbol(std::string_view font, std::string_view code);

}  // namespace assay::word
