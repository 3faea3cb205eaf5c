#include "kernel/frontends/word/unread.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/frontends/word/outline.h"

namespace assay::word {
namespace {

/// Formats the numbers as in "1-4, 9, 12-13".
std::string format_ranges(std::vector<std::size_t> numbers) {
  constexpr std::size_t max_ranges = 20;
  std::ranges::sort(numbers);
  std::vector<std::string> ranges;
  for (auto first = numbers.begin(); first != numbers.end() && ranges.size() <= max_ranges;) {
    auto last =
        std::adjacent_find(first, numbers.end(), [](std::size_t a, std::size_t b) { return b > a + 1; });
    if (last == numbers.end()) --last;
    ranges.push_back(*first == *last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  if (ranges.size() > max_ranges) ranges.back() = "...";
  return fmt::format("{}", fmt::join(ranges, ", "));
}

}  // namespace

std::optional<Diagnostic> describe_unread(const std::string& path) {
  const DocumentOutline outline = read_outline(path);
  const auto& [hidden, text_boxes, notes] = outline.unread;
  std::vector<std::string> lines;
  if (!outline.prose_paragraphs.empty())
    lines.push_back("prose, under no keyword: paragraphs " + format_ranges(outline.prose_paragraphs));
  if (!hidden.empty()) lines.push_back("hidden or struck-out text: in paragraphs " + format_ranges(hidden));
  if (text_boxes > 0) lines.push_back(fmt::format("text boxes: {}", text_boxes));
  if (notes > 0) lines.push_back(fmt::format("footnotes, endnotes and comments: {}", notes));
  if (lines.empty()) return std::nullopt;
  return Diagnostic{.message = outline.prose_paragraphs.empty()
                                   ? fmt::format("parts of '{}' are not read", path)
                                   : fmt::format("{} of the {} paragraphs of '{}' {} not read",
                                                 outline.prose_paragraphs.size(), outline.paragraph_count,
                                                 path, outline.prose_paragraphs.size() == 1 ? "is" : "are"),
                    .notes = std::move(lines),
                    .severity = "note"};
}

}  // namespace assay::word
