#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Formats the few SVG elements that charts need. Each element carries its own style, so a chart looks the
/// same inside any page.
namespace assay::trace::svg {

inline constexpr std::string_view ink = "#24292f", faint_ink = "#6e7781", grid = "#d8dee4", paper = "#f6f8fa";
inline constexpr std::string_view run_colour = "#0b62c4", reference_colour = "#d97706", alarm = "#cf222e";

/// The approximate mean width of a character, in pixels.
inline constexpr double character_width = 7;

enum class Anchor : std::uint8_t { Start, Middle, End };

/// Escapes a string for XML text or for an attribute in double quotes.
std::string escape(std::string_view words);

/// Returns a text element. It escapes `words`.
std::string text(double x, double y, std::string_view words, std::string_view colour = ink,
                 Anchor anchor = Anchor::Start);

struct Stroke {
  std::string_view colour;
  double width = 1;
  bool is_dashed = false;
};

/// `path_data` uses the syntax of the `d` attribute of an SVG path.
std::string path(std::string_view route, const Stroke& stroke);
std::string area(std::string_view route, std::string_view colour, double opacity = 1);
std::string dot(double x, double y, double radius, std::string_view colour);
std::string box(double x, double y, double width, double height, std::string_view colour);

std::string document(double width, double height, std::string_view title, std::string_view content);

}  // namespace assay::trace::svg
