#pragma once

#include <string>
#include <string_view>

#include "kernel/support/characters.h"

/// Text helpers for Word documents, which undo typographic and full-width characters.
namespace assay::word {

/// Replaces the characters that a word processor or a Chinese keyboard produces with their ASCII equivalents.
std::string normalize_characters(std::string_view text);

/// Whether the text only says that a field is not used: it is empty, a dash, or a word such as "none".
bool is_placeholder(std::string_view text);

/// Joins the runs of letters and digits with underscores: "START Mode" becomes START_Mode.
std::string to_identifier(std::string_view text);

}  // namespace assay::word
