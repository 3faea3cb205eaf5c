#include "tests/fuzz/targets.h"

#include <gtest/gtest.h>

#include <random>

namespace assay::fuzz {
namespace {

constexpr std::string_view bad_mark = "bad:";

/// A seed that must be rejected ends in a line with `bad_mark`, followed by part of the expected message.
TEST(Fuzz, EachSeedIsTakenOrRefusedAsItSays) {
  for (const Target& target : targets()) {
    ASSERT_FALSE(target.seeds().empty()) << target.name;
    for (const std::string& seed : target.seeds()) {
      const std::size_t mark = seed.rfind(bad_mark);
      const std::string refusal = target.refusal_of(seed.substr(0, mark));
      if (mark == std::string::npos) {
        EXPECT_EQ(refusal, "") << seed;
      } else {
        const std::size_t begin = mark + bad_mark.size();
        EXPECT_NE(refusal.find(seed.substr(begin, seed.size() - 1 - begin)), std::string::npos)
            << seed << refusal;
      }
    }
  }
}

TEST(Fuzz, ASeedWithAPieceCutOutBreaksNoReader) {
  std::mt19937 random(1);
  for (const Target& target : targets()) {
    for (const std::string& seed : target.seeds()) {
      for (int trial = 0; trial < 20; ++trial) {
        const std::size_t begin = random() % seed.size();
        const std::string cut = std::string(seed).erase(begin, 1 + random() % 12);
        EXPECT_NO_THROW(target.refusal_of(cut)) << cut;
      }
    }
  }
}

}  // namespace
}  // namespace assay::fuzz
