#pragma once

#include <cstdlib>

#include "kernel/ir/model.h"
#include "kernel/support/record.h"

/// Converts the values of a model, which are all held as doubles, to typed values of a record.
namespace assay::ir {

inline FieldValue to_field_value(Type type, Value value) {
  if (type == Type::Bool) return value != 0;
  if (type == Type::Int) return static_cast<std::int64_t>(value);
  return value;
}

/// An enumerator becomes its name. A single-precision real gets the digits that it has in a table, and not
/// those of the double that holds it.
inline FieldValue to_field_value(const Variable& variable, Value value) {
  if (variable.enumerators) return variable.format_value(value);
  if (variable.is_single_precision) return std::strtod(variable.format_value(value).c_str(), nullptr);
  // A reference trace may expect a value that the variable's type does not have.
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  return is_whole ? to_field_value(variable.type, value) : FieldValue(value);
}

/// The values of the `shown` variables in a state, by name.
inline Record state_record(const Model& model, const std::vector<VarId>& shown, StateView state) {
  Record values;
  values.reserve(shown.size());
  for (const VarId id : shown) values.add(model[id].name, to_field_value(model[id], state[index(id)]));
  return values;
}

}  // namespace assay::ir
