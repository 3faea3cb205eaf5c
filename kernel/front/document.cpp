#include "kernel/front/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/spelling.h"

namespace assay::front {

std::size_t find_property(const std::string& asked, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, asked);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string hint = did_you_mean(asked, names);
  if (hint.empty() && !names.empty()) hint = fmt::format("the names are {}", fmt::join(names, ", "));
  reject(fmt::format("there is no property named '{}'", asked), hint);
}

}  // namespace assay::front
