#include "kernel/support/lru_cache.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace assay {
namespace {

/// Belady's sequence of references is the textbook example. LRU misses 10 times with 3 entries, and 8 times
/// with 4.
TEST(LruCache, MissesAsOftenAsTheTextbookSays) {
  for (const auto& [capacity, expected_misses] : {std::pair{3U, 10}, std::pair{4U, 8}}) {
    LruCache<int, int> squares(capacity);
    int misses = 0;
    for (const int key : {1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5}) {
      const auto make = [&] {
        ++misses;
        return key * key;
      };
      EXPECT_EQ(squares.find_or_add(key, make), key * key);
    }
    EXPECT_EQ(misses, expected_misses);
  }
}

TEST(LruCache, AValueThatCannotBeMadeEvictsNothing) {
  LruCache<int, int> cache(1);
  const auto fail = []() -> int { throw std::runtime_error("there is no such value"); };
  cache.find_or_add(1, [] { return 10; });
  EXPECT_THROW(cache.find_or_add(2, fail), std::runtime_error);
  EXPECT_EQ(cache.find_or_add(1, fail), 10);
}

}  // namespace
}  // namespace assay
