#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace assay {

/// Asks Linux to back this memory with transparent huge pages. With small pages, nearly every look-up in a
/// large table would miss the TLB as well as the cache.
inline void ask_for_huge_pages(void* begin, std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20U;
  if (std::align(huge_page, huge_page, begin, bytes) != nullptr)
    madvise(begin, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

}  // namespace assay
