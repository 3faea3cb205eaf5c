#pragma once

#include <map>

#include "kernel/frontends/word/code_parser.h"
#include "kernel/frontends/word/dictionary_type.h"

/// Constant folding of a document's expressions, by the rules of C.
namespace assay::word {

/// The value of a constant expression.
struct FoldedValue {
  double number;
  bool is_integer;  ///< The value is an int or a bool, so `/` truncates.

  /// Returns the value that a variable of `type` holds after being assigned this one.
  FoldedValue converted_to(const DictionaryType& type) const;
};

/// The known values, by name.
using KnownValues = std::map<std::string_view, FoldedValue>;

/// Returns nothing if the value depends on an unknown name, a function or an array.
std::optional<FoldedValue> evaluate(const Expression& expression, const KnownValues& known);

}  // namespace assay::word
