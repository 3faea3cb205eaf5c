#include "kernel/requirements/review/dot.h"

#include "kernel/support/text.h"

namespace assay::review {
namespace {

constexpr std::size_t max_label_length = 500;

}  // namespace

/// In a DOT label, `\l` ends a line and aligns it to the left.
std::string dot_label(std::string_view words, std::size_t width) {
  std::string label;
  std::size_t column = 0;
  for (std::size_t taken = 0; const char c : printable(words)) {
    if (++taken > max_label_length && !is_utf8_continuation(c)) return label + "...\\l";
    if (c == ' ' && column >= width) {
      label += "\\l";
      column = 0;
      continue;
    }
    if (c == '"' || c == '\\') label += '\\';
    label += c == '&' ? "&amp;" : std::string(1, c);
    ++column;
  }
  return words.empty() ? "" : label + "\\l";
}

}  // namespace assay::review
