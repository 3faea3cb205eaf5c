#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernel/support/source.h"
#include "report/text/text_table.h"

/// Pages for a browser. They have no script and fetch nothing.
namespace assay::report {

/// A piece of a page. Text can only get in escaped, so what users have written stays text.
class Html {
 public:
  Html() = default;
  explicit Html(std::string_view text);

  /// For our own tags, and for drawings, which escape their own texts.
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

/// Fills literal markup with parts, each of which is Html or text. Attributes need double quotes.
template <class... Parts>
Html html(fmt::format_string<std::conditional_t<true, std::string, Parts>...> pattern,
          const Parts&... parts) {
  return Html::from_markup(fmt::format(pattern, std::string(Html(parts).markup())...));
}

// These three are empty if their text is.
Html paragraph(std::string_view text);
/// Keeps its lines and columns.
Html listing(std::string_view text);
Html diagnostics_block(std::string_view text);

/// A verdict or a state, coloured by whether it is good news.
Html badge(std::string_view word);

/// Closed until the reader opens it, and until then no work for the browser.
Html collapsible(std::string_view summary, const Html& content);

Html figure(const std::string& svg, std::string_view caption);

/// A heading and what is under it, or nothing if that is empty.
Html subsection(std::string_view heading, const Html& content);

/// Each row is a name and a value. Empty if there are none.
Html definition_list(const std::vector<TextRow>& rows);

inline constexpr std::size_t max_rows = 20'000;

/// The first row has the headings. Columns with nothing under them are left out, and a long table is folded.
/// Those called "verdict" and "guarantee" hold badges.
Html table(const std::vector<TextRow>& rows);

/// With numbered lines, and cut if it is very long.
Html source_listing(const Source& source);

std::string page(std::string_view title, const Html& body);

}  // namespace assay::report
