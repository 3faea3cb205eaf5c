#pragma once

#include <cstdint>
#include <string>

#include "kernel/base/source.h"

namespace assay::word {

/// The type of a value, or of the elements of an array.
enum class Type : std::uint8_t { Bool, Int, Float, Double };

inline bool is_real(Type type) { return type == Type::Float || type == Type::Double; }
std::string_view name_of(Type type);

/// As a literal of that type in .req.
std::string spell(double value, Type type);

/// A type of a dictionary, such as uint8.
struct DataType {
  Type base = Type::Double;
  double low = 0, high = 0;

  static DataType of(Type base);
  /// Throws InputError.
  static DataType named(const Span& name);

  /// What assigning the value would leave in C.
  double convert(double value) const;
  bool operator==(const DataType&) const = default;
};

}  // namespace assay::word
