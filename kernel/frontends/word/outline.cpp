#include "kernel/frontends/word/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/docx_content.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"
#include "kernel/support/syntax/localized_number_parser.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

constexpr std::size_t max_columns = 64;  // Word allows 63.
constexpr std::size_t max_merged_cell_length = 200;

/// How far a value extends, unless a keyword, a heading or the end of its cell comes first.
enum class ValueExtent : std::uint8_t { Nothing, OneLine, ToEmptyLine, Unlimited };

ValueExtent extent_of(Keyword key) {
  using enum Keyword;
  if (is_among(key, {Transitions, Transition, Prose})) return ValueExtent::Nothing;
  if (is_among(key, {Mode, Module, Id, Initial, Priority, Weight, Target, Waive, Tick}))
    return ValueExtent::OneLine;
  return is_among(key, {Entry, Exit, Procedure, Period, Action, Body}) ? ValueExtent::Unlimited
                                                                       : ValueExtent::ToEmptyLine;
}

/// Whether the keyword belongs in a *section*, which describes one mode or one module. Before the first
/// section, such a field is taken as part of a cover page.
bool belongs_to_section(Keyword key) {
  using enum Keyword;
  return !is_among(key, {Prose, Description, Waive, Initial, Tick, Requirement, Property});
}

/// Recognizes a keyword without a colon. Outside headings only a few are recognized, since a variable may be
/// called `target`.
std::optional<Keyword> bare_keyword(std::string_view line, bool is_heading) {
  const std::optional<Keyword> key =
      line.find('(') == std::string_view::npos || is_heading ? find_keyword(line) : std::nullopt;
  if (!key || key == Keyword::Requirement || key == Keyword::Property ||
      extent_of(*key) == ValueExtent::OneLine)
    return std::nullopt;
  return is_heading || key == Keyword::Procedure || key == Keyword::Transitions ||
                 key == Keyword::Transition || key == Keyword::Body
             ? key
             : std::nullopt;
}

std::string text_of(const DocxTable::Cell& cell) {
  std::string text;
  for (const auto& item : cell.content) {
    const auto* paragraph = std::get_if<DocxParagraph>(&item);
    text += (paragraph != nullptr ? paragraph->text : "⟨table⟩") + ' ';
  }
  return std::string(trimmed(printable(text)));
}

std::size_t first_paragraph_number(const DocxTable::Cell& cell) {
  const auto* first = cell.content.empty() ? nullptr : std::get_if<DocxParagraph>(&cell.content.front());
  return first == nullptr ? 0 : first->number;
}

std::optional<Keyword> keyword_in(const DocxTable::Cell& cell) {
  return find_keyword(normalize_characters(text_of(cell)));
}

/// Returns the text of each column. A cell that is merged with the cell above it gets that cell's text.
std::vector<std::string> texts_of(const DocxTable::Row& row, const std::vector<std::string>& above) {
  std::vector<std::string> texts;
  for (const DocxTable::Cell& cell : row) {
    if (cell.column >= max_columns) break;
    texts.resize(cell.column);
    const bool inherits = cell.is_merged_upwards && cell.column < above.size() &&
                          above[cell.column].size() <= max_merged_cell_length;
    texts.push_back(inherits ? above[cell.column] : text_of(cell));
  }
  return texts;
}

/// Whether the row holds column headings such as "Priority | Condition | Action", rather than a keyword and
/// its value.
bool are_keyword_headings(const DocxTable::Row& row) {
  const auto is_heading = [](const DocxTable::Cell& cell) {
    return keyword_in(cell) ||
           find_column(normalize_characters(text_of(cell))) == DictionaryColumn::RowNumber;
  };
  return std::ranges::count_if(
             row, [](const DocxTable::Cell& cell) { return keyword_in(cell).has_value(); }) >= 2 &&
         std::ranges::all_of(row, is_heading) &&
         (row.size() > 2 || std::ranges::count(row, Keyword::Condition, keyword_in) > 0);
}

/// Appends the numbers of the paragraphs that have text, apart from headings.
void collect_paragraphs(const DocxContent& content, std::vector<std::size_t>& numbers) {
  for (const auto& item : content) {
    if (const auto* paragraph = std::get_if<DocxParagraph>(&item)) {
      if (!paragraph->is_heading && !trimmed(normalize_characters(paragraph->text)).empty())
        numbers.push_back(paragraph->number);
      continue;
    }
    for (const DocxTable::Row& row : std::get<DocxTable>(item).rows) {
      for (const DocxTable::Cell& cell : row) collect_paragraphs(cell.content, numbers);
    }
  }
}

/// Goes through the document line by line. A keyword opens a field, and the following lines are added to that
/// field until its ValueExtent ends.
class OutlineBuilder {
 public:
  explicit OutlineBuilder(const std::string& path) : path_(path) {}

  DocumentOutline read() && {
    const DocxContent content = read_content(path_, outline_.unread);
    add(content);
    std::vector<std::size_t> paragraphs;
    collect_paragraphs(content, paragraphs);
    outline_.paragraph_count = paragraphs.size();
    return std::move(outline_);
  }

 private:
  std::string location_of(std::size_t paragraph, std::size_t line = 1) const {
    return fmt::format("{}:{}:{}", path_, paragraph, line);
  }

  void add(const DocxContent& content) {
    for (const auto& item : content)
      match(
          item, [&](const DocxParagraph& paragraph) { add(paragraph); },
          [&](const DocxTable& table) { add(table); });
  }

  void add(const DocxParagraph& paragraph) {
    std::size_t number = 0;
    bool has_prose = false;
    for (const std::string_view part : split(paragraph.text, '\n'))
      has_prose |= add(make_line(location_of(paragraph.number, ++number), part), paragraph.is_heading);
    if (has_prose && !paragraph.is_heading) outline_.prose_paragraphs.push_back(paragraph.number);
    if (number == 0) add(DocumentLine{}, false);
  }

  /// Returns whether the line is prose.
  bool add(DocumentLine line, bool is_heading) {
    if (const std::optional<KeywordLine> keyword_line = split_at_keyword(line.text);
        keyword_line && !expects_value_) {
      open_field(keyword_line->key, line.origin);
      line.text = keyword_line->value;
    } else if (const std::optional<Keyword> key = bare_keyword(line.text, is_heading);
               key && !expects_value_) {
      open_field(*key, line.origin);
      return false;
    } else if (is_heading && !expects_value_) {
      close_field();
    }
    if (line.text.empty()) {
      if (extent_ == ValueExtent::ToEmptyLine && !outline_.fields.back().lines.empty()) close_field();
      return false;
    }
    if (extent_ == ValueExtent::Nothing) outline_.fields.push_back({Keyword::Prose, line.origin});
    outline_.fields.back().lines.push_back(std::move(line));
    expects_value_ = false;
    if (extent_ == ValueExtent::OneLine) close_field();
    const Keyword key = outline_.fields.back().key;
    return key == Keyword::Prose || (!is_in_section_ && belongs_to_section(key));
  }

  void open_field(Keyword key, const SourceMapEntry& origin) {
    outline_.fields.push_back({key, origin});
    extent_ = extent_of(key);
    is_in_section_ = is_in_section_ || key == Keyword::Mode || key == Keyword::Module;
  }

  void close_field() {
    extent_ = ValueExtent::Nothing;
    expects_value_ = false;
  }

  void add(const DocxTable& table) {
    if (table.rows.empty() || add_as_dictionary(table)) return;
    const DocxTable::Row& top = table.rows.front();
    if (!are_keyword_headings(top)) {
      for (const DocxTable::Row& row : table.rows) add_keyword_value_pairs(row);
      return;
    }
    for (const DocxTable::Row& row : table.rows | std::views::drop(1)) add_row_under_headings(top, row);
  }

  bool add_as_dictionary(const DocxTable& table) {
    constexpr std::size_t max_title_rows = 3;
    DictionaryTable dictionary;
    syntax::LocalizedNumberParser number_parser(true);
    std::vector<std::string> texts;
    std::size_t first_row = 0;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      texts = texts_of(table.rows[i], texts);
      if (dictionary.rows.empty() && i > max_title_rows) break;
      if (texts.empty() || (dictionary.rows.empty() && !are_dictionary_headings(texts))) continue;
      if (dictionary.rows.empty()) first_row = i;
      for (const std::string& text : texts) number_parser.learn_from({normalize_characters(text)});
      dictionary.rows.push_back({texts, location_of(first_paragraph_number(table.rows[i].front()))});
    }
    if (dictionary.rows.empty()) return false;
    for (const DocxTable::Row& title : std::span(table.rows).first(first_row)) {
      for (const DocxTable::Cell& cell : title) collect_paragraphs(cell.content, outline_.prose_paragraphs);
    }
    dictionary.parse_number = [number_parser](const syntax::CsvCell& cell) {
      return number_parser.read(cell);
    };
    outline_.dictionaries.push_back(std::move(dictionary));
    close_field();
    return true;
  }

  void add_keyword_value_pairs(const DocxTable::Row& row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i + 1 < row.size() && keyword_in(row[i])) {
        add_value(row[i], row[i + 1]);
        ++i;
      } else if (row[i].is_merged_upwards && !outline_.fields.empty()) {
        extent_ = extent_of(outline_.fields.back().key);  // The keyword's cell spans several rows.
      } else {
        add(row[i].content);
      }
    }
    if (row.size() > 1 && row.front().is_merged_upwards) close_field();
  }

  void add_row_under_headings(const DocxTable::Row& headings, const DocxTable::Row& row) {
    const bool is_transition = std::ranges::count(headings, Keyword::Condition, keyword_in) > 0;
    if (is_transition && !row.empty())
      open_field(Keyword::Transition,
                 make_line(location_of(first_paragraph_number(row.front())), text_of(row.front())).origin);
    for (const DocxTable::Cell& cell : row) {
      const auto heading = std::ranges::find(headings, cell.column, &DocxTable::Cell::column);
      if (heading == headings.end()) {
        collect_paragraphs(cell.content, outline_.prose_paragraphs);
      } else if (keyword_in(*heading)) {
        add_value(*heading, cell);
      }
    }
  }

  void add_value(const DocxTable::Cell& keyword, const DocxTable::Cell& value) {
    const Keyword key = *keyword_in(keyword);
    open_field(key, make_line(location_of(first_paragraph_number(value)), text_of(value)).origin);
    // Code in a cell may contain keywords. Other values must not be read as keywords: a mode may be called
    // Exit.
    expects_value_ = extent_ == ValueExtent::OneLine || extent_ == ValueExtent::ToEmptyLine;
    add(value.content);
    close_field();
  }

  const std::string& path_;
  DocumentOutline outline_;
  ValueExtent extent_ = ValueExtent::Nothing;  ///< How far the open field's value extends.
  bool expects_value_ = false;                 ///< The next line is a value, even if it looks like a keyword.
  bool is_in_section_ = false;
};

}  // namespace

DocumentOutline read_outline(const std::string& path) {
  if (lower_case(std::filesystem::path(path).extension().string()) == ".csv")
    return {.dictionaries = {read_csv_dictionary(path)}};
  DocumentOutline outline = OutlineBuilder(path).read();
  const auto begins_something = [](const TemplateField& field) {
    return field.key == Keyword::Mode || field.key == Keyword::Module || field.key == Keyword::Requirement ||
           field.key == Keyword::Property || field.key == Keyword::Waive;
  };
  if (outline.dictionaries.empty() && std::ranges::none_of(outline.fields, begins_something)) {
    reject(fmt::format("'{}' has no keyword of the template, such as 'Mode Name:', and no data dictionary",
                       path),
           fmt::format("`assay import {}` writes a document to fill in", Option::Template));
  }
  return outline;
}

}  // namespace assay::word
