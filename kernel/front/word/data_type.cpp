#include "kernel/front/word/data_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/base/text.h"

namespace assay::word {
namespace {

template <class Number>
DataType like(Type base) {
  return {base, std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max()};
}

/// The keys are in lower case, without spaces, underscores or the suffix `_t`.
std::map<std::string_view, DataType> types_by_name() {
  std::map<std::string_view, DataType> types;
  const auto add = [&](const DataType& type, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) types[name] = type;
  };
  add(DataType::of(Type::Bool), {"bool", "boolean", "bit", "flag", "布尔", "布尔型"});
  add(DataType::of(Type::Int), {"int", "integer", "long", "int32", "sint32", "整型", "整数"});
  add(DataType::of(Type::Float), {"float", "single", "float32", "real32", "浮点", "浮点型", "单精度"});
  add(DataType::of(Type::Double), {"double", "real", "float64", "real64", "双精度", "实数"});
  add(like<std::int8_t>(Type::Int), {"int8", "sint8", "signedchar"});
  add(like<std::int16_t>(Type::Int), {"int16", "sint16", "short"});
  add(like<std::uint8_t>(Type::Int), {"uint8", "unsignedchar", "byte"});
  add(like<std::uint16_t>(Type::Int), {"uint16", "unsignedshort"});
  add({Type::Int, 0, INT32_MAX}, {"uint", "uint32", "unsigned", "unsignedint", "unsignedlong"});
  return types;
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array names{"bool", "int", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

std::string spell(double value, Type type) {
  if (type == Type::Bool) return value != 0 ? "true" : "false";
  if (type == Type::Int) return std::to_string(std::llround(value));
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

DataType DataType::of(Type base) {
  const std::array types{like<bool>(base), like<std::int32_t>(base), like<float>(base), like<double>(base)};
  return types.at(static_cast<std::size_t>(base));
}

DataType DataType::named(const Span& name) {
  static const std::map<std::string_view, DataType> types = types_by_name();
  std::string key = lower_case(name.text());
  if (key.ends_with("_t")) key.resize(key.size() - 2);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
  if (const auto found = types.find(key); found != types.end()) return found->second;
  reject(name, key.empty() ? "this has no type" : fmt::format("unknown type '{}'", name.text()),
         "the types are bool, int, float and double, and those such as uint8");
}

double DataType::convert(double value) const {
  if (base == Type::Bool) return value != 0 ? 1 : 0;
  if (is_real(base)) return std::clamp(value, low, high);
  const double whole = std::trunc(value);
  const double count = high - low + 1;
  return whole >= low && whole <= high ? whole
                                       : low + std::fmod(std::fmod(whole - low, count) + count, count);
}

}  // namespace assay::word
