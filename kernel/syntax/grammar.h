#pragma once

#include <span>
#include <string_view>

namespace assay::syntax {

struct Operator {
  std::string_view symbol;
  int power;  ///< The higher, the tighter it binds. The loosest is 1.
};

/// The tables that make the shared lexer and expression parser read one language.
struct Grammar {
  std::span<const std::string_view> symbols;    ///< The first that fits is taken, so long ones come first.
  std::span<const std::string_view> keywords;   ///< Words that are not names.
  std::span<const std::string_view> functions;  ///< May be keywords as well.
  std::span<const Operator> prefix, infix;
  bool has_block_comments = false;
  bool has_dotted_names = false;  ///< As in `pump.speed`.
  bool has_hexadecimals = false;
};

}  // namespace assay::syntax
