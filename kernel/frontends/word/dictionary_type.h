#pragma once

#include <cstdint>
#include <string>

#include "kernel/support/source.h"

/// The types that a data dictionary can declare, and C's conversions to them.
namespace assay::word {

/// The type of a value, or of the elements of an array.
enum class ScalarType : std::uint8_t { Bool, Int, Float, Double };

inline bool is_real(ScalarType type) { return type == ScalarType::Float || type == ScalarType::Double; }
std::string_view name_of(ScalarType type);

/// Formats the value as a .req literal of that type.
std::string format_literal(double value, ScalarType type);

/// A type of the data dictionary, such as uint8: a scalar type with a range.
struct DictionaryType {
  ScalarType base = ScalarType::Double;
  double low = 0, high = 0;

  static DictionaryType with_full_range(ScalarType base);
  /// Looks up a type by name. Throws InputError if it is unknown.
  static DictionaryType parse(const Span& name);

  /// Returns the value that a C variable of this type would hold after being assigned `value`.
  double convert(double value) const;
  bool operator==(const DictionaryType&) const = default;
};

}  // namespace assay::word
