#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/support/source.h"
#include "kernel/support/syntax/grammar.h"

/// The lexer that the text front ends share. A Grammar supplies the symbols of each language.
namespace assay::syntax {

inline constexpr std::string_view unclosed_comment_message = "this comment is never closed";

/// Splits the text into tokens and skips comments. The last token is always End.
std::vector<Token> tokenize(const Span& text, const Grammar& grammar);

/// Returns the text with each run of white space and comments replaced by one space.
std::string to_single_line(const Span& text, const Grammar& grammar);

}  // namespace assay::syntax
