#pragma once

#include <cstdlib>
#include <string>

namespace assay::test {

/// Returns how many seeds a random test tries: `usual`, times ASSAY_SEEDS if that is set.
inline unsigned seeds(unsigned usual) {
  const char* factor = std::getenv("ASSAY_SEEDS");  // NOLINT(concurrency-mt-unsafe): no test sets one.
  return usual * static_cast<unsigned>(factor != nullptr ? std::stoul(factor) : 1);
}

}  // namespace assay::test
