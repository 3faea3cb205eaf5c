#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/support/source.h"
#include "kernel/support/syntax/grammar.h"

/// The lexer that the text front ends share. A Grammar supplies the symbols of each language.
namespace assay::syntax {

struct Token {
  enum class Kind : std::uint8_t { Word, Integer, Real, Quoted, Symbol, End };

  Kind kind;
  std::string_view text;  ///< Points into the source. Quotation marks are included.
};

/// Splits the text into tokens and skips comments. The last token is always End.
std::vector<Token> tokenize(const Span& text, const Grammar& grammar);

/// Returns the text with each run of white space and comments replaced by one space.
std::string to_single_line(const Span& text, const Grammar& grammar);

}  // namespace assay::syntax
