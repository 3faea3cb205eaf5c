#include "kernel/frontends/word/dictionary_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

template <class Number>
DictionaryType with_range_of(ScalarType base) {
  return {base, std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max()};
}

/// The keys are in lower case, without spaces, underscores or the suffix `_t`.
std::map<std::string_view, DictionaryType> types_by_name() {
  std::map<std::string_view, DictionaryType> types;
  const auto add = [&](const DictionaryType& type, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) types[name] = type;
  };
  add(DictionaryType::with_full_range(ScalarType::Bool),
      {"bool", "boolean", "bit", "flag", "布尔", "布尔型"});
  add(DictionaryType::with_full_range(ScalarType::Int),
      {"int", "integer", "long", "int32", "sint32", "整型", "整数"});
  add(DictionaryType::with_full_range(ScalarType::Float),
      {"float", "single", "float32", "real32", "浮点", "浮点型", "单精度"});
  add(DictionaryType::with_full_range(ScalarType::Double),
      {"double", "real", "float64", "real64", "双精度", "实数"});
  add(with_range_of<std::int8_t>(ScalarType::Int), {"int8", "sint8", "signedchar"});
  add(with_range_of<std::int16_t>(ScalarType::Int), {"int16", "sint16", "short"});
  add(with_range_of<std::uint8_t>(ScalarType::Int), {"uint8", "unsignedchar", "byte"});
  add(with_range_of<std::uint16_t>(ScalarType::Int), {"uint16", "unsignedshort"});
  add({ScalarType::Int, 0, INT32_MAX}, {"uint", "uint32", "unsigned", "unsignedint", "unsignedlong"});
  return types;
}

}  // namespace

std::string_view name_of(ScalarType type) {
  constexpr std::array names{"bool", "int", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

std::string format_literal(double value, ScalarType type) {
  if (type == ScalarType::Bool) return value != 0 ? "true" : "false";
  if (type == ScalarType::Int) return std::to_string(std::llround(value));
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

DictionaryType DictionaryType::with_full_range(ScalarType base) {
  const std::array types{with_range_of<bool>(base), with_range_of<std::int32_t>(base),
                         with_range_of<float>(base), with_range_of<double>(base)};
  return types.at(static_cast<std::size_t>(base));
}

DictionaryType DictionaryType::parse(const Span& name) {
  static const std::map<std::string_view, DictionaryType> types = types_by_name();
  std::string key = lower_case(name.text());
  if (key.ends_with("_t")) key.resize(key.size() - 2);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  if (const auto found = types.find(key); found != types.end()) return found->second;
  reject(name, key.empty() ? "this has no type" : fmt::format("unknown type '{}'", name.text()),
         "the types are bool, int, float and double, and those such as uint8");
}

double DictionaryType::convert(double value) const {
  if (base == ScalarType::Bool) return value != 0 ? 1 : 0;
  if (is_real(base)) return std::clamp(value, low, high);
  // An integer that does not fit wraps around.
  const double whole = std::trunc(value);
  const double count = high - low + 1;
  return whole >= low && whole <= high ? whole
                                       : low + std::fmod(std::fmod(whole - low, count) + count, count);
}

}  // namespace assay::word
