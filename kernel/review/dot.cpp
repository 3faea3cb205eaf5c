#include "kernel/review/dot.h"

#include "kernel/base/text.h"

namespace assay::review {
namespace {

constexpr std::size_t longest_text = 500;

}  // namespace

std::string paragraph(std::string_view words, std::size_t width) {
  std::string label;
  std::size_t column = 0;
  for (std::size_t taken = 0; const char c : printable(words)) {
    if (++taken > longest_text && !continues_character(c)) return label + "...\\l";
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
