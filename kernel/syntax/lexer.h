#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/syntax/grammar.h"

namespace assay::syntax {

struct Token {
  enum class Kind : std::uint8_t { Word, Integer, Real, Quoted, Symbol, End };

  Kind kind;
  std::string_view text;  ///< Points into the source. Quotation marks are included.
};

/// Cuts text into tokens, of which the last is End. Skips comments.
std::vector<Token> tokenize(const Span& text, const Grammar& grammar);

/// Without comments, and with one space wherever there was any.
std::string on_one_line(const Span& text, const Grammar& grammar);

}  // namespace assay::syntax
