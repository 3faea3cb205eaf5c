#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernel/support/source.h"
#include "report/text/text_table.h"

/// Building blocks for HTML pages. A page has no script and loads no other resource.
namespace assay::report {

/// A fragment of HTML. The constructor escapes its text, so a user's text cannot become markup.
class Html {
 public:
  Html() = default;
  explicit Html(std::string_view text);

  /// Does not escape. Use it only for our own tags, and for SVG drawings, which escape their own text.
  static Html from_markup(std::string markup) {
    Html made;
    made.markup_ = std::move(markup);
    return made;
  }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) {
    first += second;
    return first;
  }

  bool empty() const { return markup_.empty(); }
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

/// Like fmt::format, for markup. An argument that is Html is inserted as it is, and any other is escaped.
/// Attribute values in the pattern need double quotes.
template <class... Parts>
Html html(fmt::format_string<std::conditional_t<true, std::string, Parts>...> pattern,
          const Parts&... parts) {
  return Html::from_markup(fmt::format(pattern, std::string(Html(parts).markup())...));
}

// These three return nothing if their text is empty.
Html paragraph(std::string_view text);
/// Shows preformatted text.
Html listing(std::string_view text);
Html diagnostics_block(std::string_view text);

/// Shows a verdict or a state, coloured as good, bad or undecided.
Html badge(std::string_view word);

/// Makes a section that starts closed. The browser does not lay it out until the reader opens it.
Html collapsible(std::string_view summary, const Html& content);

Html figure(const std::string& svg, std::string_view caption);

/// Returns a heading with its content, or nothing if the content is empty.
Html subsection(std::string_view heading, const Html& content);

/// Each row is a name and a value. Returns nothing if there are no rows.
Html definition_list(const std::vector<TextRow>& rows);

inline constexpr std::size_t max_rows = 20'000;

/// The first row has the headings. Empty columns are left out, and a long table is collapsed. The cells of
/// the columns "verdict" and "guarantee" become badges.
Html table(const std::vector<TextRow>& rows);

/// Shows a source with line numbers. A very long source is truncated.
Html source_listing(const Source& source);

std::string page(std::string_view title, const Html& body);

}  // namespace assay::report
