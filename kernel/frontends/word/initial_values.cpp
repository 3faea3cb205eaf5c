#include "kernel/frontends/word/initial_values.h"

#include <algorithm>
#include <cmath>

namespace assay::word {
namespace {

std::optional<FoldedValue> initial_value_of(const DictionaryEntry& entry, const KnownValues& known) {
  const bool starts_unset = entry.kind == DictionaryEntry::Kind::Input ||
                            (!entry.initial && entry.kind != DictionaryEntry::Kind::Constant);
  const std::optional<FoldedValue> written = entry.initial ? evaluate(*entry.initial, known) : std::nullopt;
  if (!entry.dimensions.empty() || (!starts_unset && !written)) return std::nullopt;
  if (entry.kind == DictionaryEntry::Kind::Constant) return written->converted_to(entry.type);
  const EntryBounds bounds = bounds_of(entry, known);
  if (starts_unset)
    return FoldedValue{bounds.low <= 0 && bounds.high >= 0 ? 0 : bounds.low, true}.converted_to(entry.type);
  return FoldedValue{bounds.clamp(entry.type.convert(written->number)), true}.converted_to(entry.type);
}

}  // namespace

EntryBounds bounds_of(const DictionaryEntry& entry, const KnownValues& known) {
  const DictionaryType& type = entry.type;
  const auto end = [&](const std::optional<Expression>& written, double otherwise) {
    const std::optional<FoldedValue> value =
        written && type.base != ScalarType::Bool ? evaluate(*written, known) : std::nullopt;
    return value ? std::clamp(value->number, type.low, type.high) : otherwise;
  };
  const EntryBounds bounds{end(entry.min, type.low), end(entry.max, type.high)};
  return is_real(type.base) ? bounds : EntryBounds{std::ceil(bounds.low), std::floor(bounds.high)};
}

KnownValues initial_values(const DataDictionary& dictionary) {
  KnownValues known;
  for (int pass = 0; pass < 3; ++pass) {  // A value may depend on a later entry.
    for (const DictionaryEntry& entry : dictionary.entries) {
      if (const std::optional<FoldedValue> value = initial_value_of(entry, known))
        known.insert_or_assign(entry.name.text(), *value);
    }
  }
  return known;
}

}  // namespace assay::word
