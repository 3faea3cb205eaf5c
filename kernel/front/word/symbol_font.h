#pragma once

#include <string>
#include <string_view>

/// Fonts such as Symbol and Wingdings draw other signs than their characters say: an m in Symbol is a μ.
namespace assay::word {

inline constexpr std::string_view unknown_symbol = "⟨symbol⟩";

/// What a reader sees of the text, in UTF-8. Word takes ASCII from one font, and the rest of Latin-1 from
/// another.
std::string as_drawn(std::string_view text, std::string_view ascii_font, std::string_view other_font);

/// What Insert Symbol leaves: a font, and a code in hexadecimal.
std::string inserted_symbol(std::string_view font, std::string_view code);

}  // namespace assay::word
