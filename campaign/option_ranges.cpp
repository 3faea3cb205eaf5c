#include "campaign/option_ranges.h"

#include <fmt/format.h>

namespace assay::campaign {

std::string RealRange::describe() const {
  return std::isinf(below) ? fmt::format("a number above {}", above)
                           : fmt::format("a number between {} and {}", above, below);
}

}  // namespace assay::campaign
