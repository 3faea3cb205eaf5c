#pragma once

#include <map>

#include "kernel/front/word/code_parser.h"
#include "kernel/front/word/data_type.h"

/// Constant folding of a document's expressions, by the rules of C.
namespace assay::word {

struct Value {
  double number;
  bool is_whole;  ///< The value is an int or a bool, so `/` truncates.

  /// Returns the value that a variable of `type` holds after being assigned this one.
  Value stored_in(const DataType& type) const;
};

/// The known values, by name.
using Knowledge = std::map<std::string_view, Value>;

/// Returns nothing if the value depends on an unknown name, a function or an array.
std::optional<Value> evaluate(const Expression& expression, const Knowledge& known);

}  // namespace assay::word
