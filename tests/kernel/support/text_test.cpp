#include "kernel/support/text.h"

#include <gmock/gmock.h>

#include "kernel/support/characters.h"

namespace assay {
namespace {

using testing::ElementsAre;

TEST(Text, TrimmingLeavesTheInsideAlone) {
  EXPECT_EQ(trimmed(" \ta b\r\n"), "a b");
  EXPECT_EQ(trimmed(" \t"), "");
  EXPECT_EQ(trimmed("-- a-b -", "-"), " a-b ");
}

TEST(Text, AnIdentifierIsFoundOnlyAsAWhole) {
  EXPECT_TRUE(contains_identifier("x", "x"));
  EXPECT_TRUE(contains_identifier("max < x2 + x", "x"));
  EXPECT_TRUE(contains_identifier("pump.speed", "pump"));
  EXPECT_FALSE(contains_identifier("max < x2 + _x", "x"));
  EXPECT_FALSE(contains_identifier("a + b", ""));
}

TEST(Text, SplittingKeepsEmptyParts) {
  EXPECT_THAT(split(",a,,bc,", ','), ElementsAre("", "a", "", "bc", ""));
  EXPECT_THAT(split("a", ','), ElementsAre("a"));
  EXPECT_THAT(split("", ','), ElementsAre());
}

TEST(Text, WordsAreTakenUntilNoneIsLeft) {
  std::string_view text = " a\r\n\tbc ";
  EXPECT_EQ(take_word(text), "a");
  EXPECT_EQ(take_word(text), "bc");
  EXPECT_EQ(take_word(text), "");
  EXPECT_EQ(text, "");
}

}  // namespace
}  // namespace assay
