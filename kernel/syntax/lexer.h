#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernel/base/source.h"

namespace assay::syntax {

struct Token {
  enum class Kind : std::uint8_t { Word, Integer, Real, Quoted, Symbol, End };

  Kind kind;
  std::string_view text;  ///< Points into the source. Quotation marks are included.
};

/// Cuts text into tokens, of which the last is End. Skips `//` comments. A symbol is the first of
/// `symbols` that fits, so list the long ones first.
std::vector<Token> tokenize(const Span& text, std::span<const std::string_view> symbols);

}  // namespace assay::syntax
