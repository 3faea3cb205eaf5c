#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

/// The tables that configure the shared lexer and expression parser for one input language.
namespace assay::syntax {

struct OperatorInfo {
  std::string_view symbol;
  int precedence;  ///< A higher value binds more tightly. The lowest is 1.
};

struct Token {
  enum class Kind : std::uint8_t { Word, Integer, Real, Quoted, Directive, Symbol, End };

  Kind kind;
  std::string_view text;  ///< Points into the source. Quotation marks are included.
};

struct Grammar {
  std::span<const std::string_view> symbols;    ///< The first match wins, so list long symbols first.
  std::span<const std::string_view> keywords;   ///< Reserved words, which cannot be names.
  std::span<const std::string_view> functions;  ///< Built-in functions. They may also be keywords.
  std::span<const OperatorInfo> prefix, infix;
  bool has_block_comments = false;
  bool has_dotted_names = false;  ///< Whether `pump.speed` is one name.
  bool has_hexadecimals = false;
  /// Whether a byte that begins no valid token becomes a symbol, so that a parser can skip foreign text.
  bool tolerates_bad_tokens = false;
  /// For a language whose words and numbers are unlike those of C. It returns the token at the start of the
  /// text, or nothing if only a symbol can begin there.
  std::optional<Token> (*scan_word_or_number)(std::string_view text) = nullptr;
};

}  // namespace assay::syntax
