#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Formats the few SVG elements that charts need. Each element carries its own style, so a chart looks the
/// same inside any page.
namespace assay::svg {

inline constexpr std::string_view text_colour = "#24292f", faint_text_colour = "#6e7781",
                                  grid_colour = "#d8dee4", background_colour = "#f6f8fa";
inline constexpr std::string_view run_colour = "#0b62c4", reference_colour = "#d97706",
                                  alert_colour = "#cf222e";

/// The approximate mean width of a character, in pixels.
inline constexpr double character_width = 7;

enum class Anchor : std::uint8_t { Start, Middle, End };

/// Escapes a string for XML text or for an attribute in double quotes.
std::string escape(std::string_view words);

/// Returns a text element. It escapes `words`.
std::string text(double x, double y, std::string_view words, std::string_view colour = text_colour,
                 Anchor anchor = Anchor::Start);

struct Stroke {
  std::string_view colour;
  double width = 1;
  bool is_dashed = false;
};

/// `path_data` uses the syntax of the `d` attribute of an SVG path.
std::string path(std::string_view path_data, const Stroke& stroke);
std::string area(std::string_view path_data, std::string_view colour, double opacity = 1);
std::string dot(double x, double y, double radius, std::string_view colour);
std::string box(double x, double y, double width, double height, std::string_view colour);

std::string document(double width, double height, std::string_view title, std::string_view content);

}  // namespace assay::svg
