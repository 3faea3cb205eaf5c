#pragma once

#include <span>
#include <string_view>

/// The tables that configure the shared lexer and expression parser for one input language.
namespace assay::syntax {

struct OperatorInfo {
  std::string_view symbol;
  int precedence;  ///< A higher value binds more tightly. The lowest is 1.
};

struct Grammar {
  std::span<const std::string_view> symbols;    ///< The first match wins, so list long symbols first.
  std::span<const std::string_view> keywords;   ///< Reserved words, which cannot be names.
  std::span<const std::string_view> functions;  ///< Built-in functions. They may also be keywords.
  std::span<const OperatorInfo> prefix, infix;
  bool has_block_comments = false;
  bool has_dotted_names = false;  ///< Whether `pump.speed` is one name.
  bool has_hexadecimals = false;
};

}  // namespace assay::syntax
