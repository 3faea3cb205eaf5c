#include "kernel/support/diagnostic.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace assay {
namespace {

TEST(Location, CountsLinesAndCharactersInLongFiles) {
  // Each line has 101 characters of two bytes each, so line ends fall on offsets of either parity.
  constexpr std::size_t characters = 101;
  constexpr std::size_t lines = 300;
  std::string line;
  for (std::size_t i = 0; i < characters; ++i) line += "\xC3\xA9";
  const Span other = whole_span({"other", "a\nb"});
  for (const std::string line_end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (std::size_t i = 0; i < lines; ++i) text += fmt::format("x{}{}", line, line_end);
    const Span file = whole_span({"f", text});
    for (std::size_t i = 0; i < lines; ++i) {
      const std::size_t number = i * 7 % lines;
      const std::size_t skipped = i % characters;
      const std::size_t begin = number * text.size() / lines + 1 + 2 * skipped;
      EXPECT_EQ(format_location({file.source, begin, begin}),
                fmt::format("f:{}:{}", number + 1, skipped + 2));
    }
    EXPECT_EQ(format_location({other.source, 2, 3}), "other:2:1");
  }
}

TEST(Location, ShowsOnlyTheSurroundingsOnTheSameLine) {
  const Span file =
      whole_span({"f", "one\n" + std::string(500, 'a') + "!" + std::string(500, 'b') + "\ntwo"});
  EXPECT_THAT(render({.span = {file.source, 504, 505}, .message = "m"}),
              testing::HasSubstr(" 2 | " + std::string(100, 'a') + "!" + std::string(99, 'b') + "\n"));
  EXPECT_THAT(render({.span = {file.source, 1, 2}, .message = "m"}), testing::HasSubstr(" 1 | one\n"));
  EXPECT_THAT(render({.span = {file.source, 1007, 1008}, .message = "m"}), testing::HasSubstr(" 3 | two\n"));
}

TEST(Diagnostic, PassesNoControlCharacterToTheTerminal) {
  const std::string clear = "\x1B[2J";
  Diagnostic diagnostic{.message = "m" + clear, .hint = "h" + clear, .notes = {"one\nline" + clear}};
  EXPECT_EQ(render(diagnostic), "assay: error: m [2J\n  h [2J\n  one line [2J\n");
  diagnostic.span = whole_span({"f" + clear, "x"});
  EXPECT_EQ(render(diagnostic), "f [2J:1:1: error: m [2J\n 1 | x\n   | ^ h [2J\n  one line [2J\n");
}

}  // namespace
}  // namespace assay
