#pragma once

#include <map>

#include "kernel/front/word/code_parser.h"
#include "kernel/front/word/data_type.h"

namespace assay::word {

struct Value {
  double number;
  bool is_whole;  ///< Of an int or a bool, so that `/` truncates.

  /// What a variable of that type holds once it is given this.
  Value stored_in(const DataType& type) const;
};

/// The values that are known.
using Knowledge = std::map<std::string_view, Value>;

/// By the rules of C. Nothing if it rests on a name that is not known, on a function or on an array.
std::optional<Value> evaluate(const Expression& expression, const Knowledge& known);

}  // namespace assay::word
