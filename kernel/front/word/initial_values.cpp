#include "kernel/front/word/initial_values.h"

#include <algorithm>
#include <cmath>

namespace assay::word {
namespace {

std::optional<Value> initial_value_of(const Entry& entry, const Knowledge& known) {
  const bool starts_unset =
      entry.kind == Entry::Kind::Input || (!entry.initial && entry.kind != Entry::Kind::Constant);
  const std::optional<Value> written = entry.initial ? evaluate(*entry.initial, known) : std::nullopt;
  if (!entry.dimensions.empty() || (!starts_unset && !written)) return std::nullopt;
  if (entry.kind == Entry::Kind::Constant) return written->stored_in(entry.type);
  const Bounds bounds = bounds_of(entry, known);
  if (starts_unset)
    return Value{bounds.low <= 0 && bounds.high >= 0 ? 0 : bounds.low, true}.stored_in(entry.type);
  return Value{bounds.nearest_to(entry.type.convert(written->number)), true}.stored_in(entry.type);
}

}  // namespace

Bounds bounds_of(const Entry& entry, const Knowledge& known) {
  const DataType& type = entry.type;
  const auto end = [&](const std::optional<Expression>& written, double otherwise) {
    const std::optional<Value> value =
        written && type.base != Type::Bool ? evaluate(*written, known) : std::nullopt;
    return value ? std::clamp(value->number, type.low, type.high) : otherwise;
  };
  const Bounds bounds{end(entry.min, type.low), end(entry.max, type.high)};
  return is_real(type.base) ? bounds : Bounds{std::ceil(bounds.low), std::floor(bounds.high)};
}

Knowledge initial_values(const Dictionary& dictionary) {
  Knowledge known;
  for (int pass = 0; pass < 3; ++pass) {  // A value may depend on a later entry.
    for (const Entry& entry : dictionary.entries) {
      if (const std::optional<Value> value = initial_value_of(entry, known))
        known.insert_or_assign(entry.name.text(), *value);
    }
  }
  return known;
}

}  // namespace assay::word
