#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// "did you mean 'length'?" if one of `known` is a slip of the hand away from `typed`; else empty.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

}  // namespace assay
