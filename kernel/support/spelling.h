#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Suggests corrections for misspelt names, by edit distance.
namespace assay {

/// Returns a hint like "did you mean 'length'?" if a known name is close to `typed`, or else an empty string.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

}  // namespace assay
