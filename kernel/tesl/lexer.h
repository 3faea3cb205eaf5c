#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernel/support/source.h"

/// The lexer of TESL. It is not `syntax::tokenize`, because the two agree on no kind of token. In TESL, a
/// word may contain `-` and `'`, a sign belongs to its number, a malformed number is one token, and a line
/// break can end a statement.
namespace assay::tesl {

struct TeslToken {
  enum class Kind : std::uint8_t { Word, Directive, Number, Punctuation, End };

  Kind kind;
  bool begins_line;
  std::string_view text;  ///< Points into the source.
};

/// A message ends in these words exactly if more text could remove the error.
inline constexpr std::string_view end_of_text = "the end of the text";

/// Splits the text into tokens and skips comments. The last token is always End. Throws InputError.
std::vector<TeslToken> tokenize(const Span& text);

}  // namespace assay::tesl
