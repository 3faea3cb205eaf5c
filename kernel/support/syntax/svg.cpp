#include "kernel/support/syntax/svg.h"

#include <fmt/format.h>

#include <array>

#include "kernel/support/syntax/utf8.h"
#include "kernel/support/text.h"

namespace assay::svg {

std::string escape(std::string_view words) {
  std::string escaped;
  for (const char c : printable(syntax::to_valid_utf8(words))) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string text(double x, double y, std::string_view words, std::string_view colour, Anchor anchor) {
  constexpr std::array anchors{"start", "middle", "end"};
  return fmt::format("<text x='{:.1f}' y='{:.1f}' fill='{}' text-anchor='{}'>{}</text>\n", x, y, colour,
                     anchors.at(static_cast<std::size_t>(anchor)), escape(words));
}

std::string path(std::string_view path_data, const Stroke& stroke) {
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{}'{}/>\n", path_data, stroke.colour,
                     stroke.width, stroke.is_dashed ? " stroke-dasharray='5 3'" : "");
}

std::string area(std::string_view path_data, std::string_view colour, double opacity) {
  return fmt::format("<path d='{}' fill='{}' fill-opacity='{}'/>\n", path_data, colour, opacity);
}

std::string dot(double x, double y, double radius, std::string_view colour) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='{}'/>\n", x, y, radius, colour);
}

std::string box(double x, double y, double width, double height, std::string_view colour) {
  return fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='{}'/>\n", x, y, width, height, colour);
}

std::string document(double width, double height, std::string_view title, std::string_view content) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' role='img' "
      "font-family='sans-serif' font-size='12' stroke-linejoin='round'>\n<title>{2}</title>\n{3}{4}</svg>\n",
      width, height, escape(title), box(0, 0, width, height, "white"), content);
}

}  // namespace assay::svg
