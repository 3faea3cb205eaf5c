#pragma once

#include <cstdint>
#include <string>

#include "kernel/base/source.h"

/// The types that a data dictionary can declare, and C's conversions to them.
namespace assay::word {

/// The type of a value, or of the elements of an array.
enum class Type : std::uint8_t { Bool, Int, Float, Double };

inline bool is_real(Type type) { return type == Type::Float || type == Type::Double; }
std::string_view name_of(Type type);

/// Formats the value as a .req literal of that type.
std::string spell(double value, Type type);

/// A type of the data dictionary, such as uint8: a scalar type with a range.
struct DataType {
  Type base = Type::Double;
  double low = 0, high = 0;

  static DataType of(Type base);
  /// Looks up a type by name. Throws InputError if it is unknown.
  static DataType named(const Span& name);

  /// Returns the value that a C variable of this type would hold after being assigned `value`.
  double convert(double value) const;
  bool operator==(const DataType&) const = default;
};

}  // namespace assay::word
