#include "report/html/html.h"

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "kernel/support/syntax/svg.h"
#include "kernel/support/text.h"
#include "kernel/support/version.h"
#include "report/html/style.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

constexpr std::size_t max_uncollapsed_rows = 24;
constexpr std::size_t rows_per_collapsible = 500;
constexpr std::size_t max_listing_bytes = 500'000;

std::string_view badge_class(std::string_view word) {
  constexpr std::array good{"holds", "valid", "shown", "satisfiable", "complete", "exact", "sound"};
  constexpr std::array bad{"violated", "invalid", "false", "unsatisfiable", "error", "failed", "killed"};
  if (std::ranges::find(good, word) != good.end()) return "good";
  return std::ranges::find(bad, word) != bad.end() ? "bad" : "open";
}

std::string_view cell_of(const TextRow& row, std::size_t column) {
  return column < row.size() ? std::string_view(row[column]) : "";
}

Html table_markup(const TextRow& headings, std::span<const TextRow> rows,
                  std::span<const std::size_t> columns) {
  Html lines = html("<tr>");
  for (const std::size_t column : columns) lines += html("<th>{}", cell_of(headings, column));
  for (const TextRow& row : rows) {
    lines += html("\n<tr>");
    for (const std::size_t column : columns) {
      const std::string_view heading = cell_of(headings, column);
      const std::string_view cell = cell_of(row, column);
      const bool is_badge = (heading == "verdict" || heading == "guarantee") && !cell.empty() && cell != "-";
      lines +=
          html("<td{}>{}", heading == "interval" ? " class=whole" : "", is_badge ? badge(cell) : Html(cell));
    }
  }
  return html("<div class=wide><table>{}</table></div>\n", lines);
}

/// Lists the violated, undecided and failed rows, which must be visible although their table is collapsed.
Html problem_rows(const TextRow& headings, std::span<const TextRow> rows,
                  std::span<const std::size_t> columns) {
  constexpr std::array words{"violated", "undecided", "unknown", "error"};
  std::vector<TextRow> bad;
  std::ranges::copy_if(rows, std::back_inserter(bad), [&](const TextRow& row) {
    return std::ranges::find_first_of(row, words) != row.end();
  });
  if (bad.empty()) return {};
  const std::size_t shown = std::min(bad.size(), max_uncollapsed_rows / 2);
  return paragraph(fmt::format("Violated, open or in error: {} of {} rows{}", bad.size(), rows.size(),
                               shown < bad.size() ? ", which begin with these." : ".")) +
         table_markup(headings, std::span(bad).first(shown), columns);
}

}  // namespace

Html::Html(std::string_view text) {
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find_first_of("\n\t"), text.size());
    markup_.append(svg::escape(text.substr(0, end))).append(text.substr(end, 1));
  }
}

Html paragraph(std::string_view text) { return text.empty() ? Html() : html("<p>{}</p>\n", text); }

Html listing(std::string_view text) { return text.empty() ? Html() : html("<pre>{}</pre>\n", text); }

Html diagnostics_block(std::string_view text) {
  static const std::regex program_prefix("(^|\n)assay: ");
  if (text.empty()) return {};
  return html("<pre class=trouble>{}</pre>\n", std::regex_replace(std::string(text), program_prefix, "$1"));
}

Html badge(std::string_view word) { return html("<b class={}>{}</b>", badge_class(word), word); }

Html collapsible(std::string_view summary, const Html& content) {
  return html("<details><summary>{}</summary>\n{}</details>\n", summary, content);
}

Html figure(const std::string& svg, std::string_view caption) {
  return html("<figure><div class=wide>{}</div><figcaption>{}</figcaption></figure>\n",
              Html::from_markup(svg), caption);
}

Html subsection(std::string_view heading, const Html& content) {
  return content.empty() ? content : html("<h3>{}</h3>\n{}", heading, content);
}

Html definition_list(const std::vector<TextRow>& rows) {
  Html items;
  for (const TextRow& row : rows) items += html("<dt>{}<dd>{}\n", row.at(0), row.at(1));
  return rows.empty() ? items : html("<dl>{}</dl>\n", items);
}

Html table(const std::vector<TextRow>& rows) {
  const std::span<const TextRow> all = std::span(rows).subspan(1);
  if (all.empty()) return {};
  std::vector<std::size_t> columns;
  const std::size_t width = std::ranges::max_element(rows, {}, &TextRow::size)->size();
  for (std::size_t column = 0; column < width; ++column) {
    if (std::ranges::any_of(all, [&](const TextRow& row) { return !cell_of(row, column).empty(); }))
      columns.push_back(column);
  }
  if (all.size() <= max_uncollapsed_rows) return table_markup(rows.front(), all, columns);
  const std::size_t shown = std::min(all.size(), max_rows);
  Html sections;
  for (std::size_t first = 0; first < shown; first += rows_per_collapsible) {
    const std::size_t count = std::min(rows_per_collapsible, shown - first);
    sections += collapsible(fmt::format("Rows {} to {} of {}", first + 1, first + count, all.size()),
                            table_markup(rows.front(), all.subspan(first, count), columns));
  }
  if (shown < all.size())
    sections += paragraph(fmt::format("The page leaves out {}; --csv and --json have them all.",
                                      pluralize(all.size() - shown, "row")));
  if (shown > 2 * rows_per_collapsible)
    sections = collapsible(fmt::format("A table of {} rows", all.size()), sections);
  return problem_rows(rows.front(), all, columns) + sections;
}

Html source_listing(const Source& source) {
  const std::string_view text = source.text;
  std::string_view shown = text.substr(0, max_listing_bytes);
  if (shown.ends_with('\n')) shown.remove_suffix(1);
  Html lines;
  for (const std::string_view line : split(shown, '\n')) lines += html("<i></i>{}\n", line);
  const std::string cut =
      text.size() > max_listing_bytes
          ? fmt::format("These are the first {} of its {} bytes.", max_listing_bytes, text.size())
          : "";
  return collapsible(source.name + (source.source_map.empty() ? "" : ", as assay read it"),
                     html("<pre class=source>{}</pre>\n", lines) + paragraph(cut));
}

std::string page(std::string_view title, const Html& body) {
  return html(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}<footer>Written by assay {3}.</footer>
</html>
)",
              title, Html::from_markup(std::string(style)), body, program_version())
      .markup();
}

}  // namespace assay::report
