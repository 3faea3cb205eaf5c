#include "kernel/front/word/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "kernel/base/match.h"
#include "kernel/base/text.h"
#include "kernel/front/word/characters.h"
#include "kernel/front/word/content.h"
#include "kernel/syntax/numerals.h"

namespace assay::word {
namespace {

constexpr std::size_t max_columns = 64;  // Word allows 63.
constexpr std::size_t longest_merged_cell = 200;

/// How far a value extends, unless a keyword, a heading or the end of its cell comes first.
enum class Extent : std::uint8_t { Nothing, OneLine, ToEmptyLine, Unlimited };

Extent extent_of(Key key) {
  using enum Key;
  if (is_among(key, {Transitions, Transition, Prose})) return Extent::Nothing;
  if (is_among(key, {Mode, Module, Id, Initial, Priority, Weight, Target, Waive, Tick}))
    return Extent::OneLine;
  return is_among(key, {Entry, Exit, Procedure, Period, Action, Body}) ? Extent::Unlimited
                                                                       : Extent::ToEmptyLine;
}

/// Whether the keyword needs a mode or a module. Before the first of those, such a field is taken as part of
/// a cover page.
bool belongs_to_section(Key key) {
  using enum Key;
  return !is_among(key, {Prose, Description, Waive, Initial, Tick, Requirement, Property});
}

/// Recognizes a keyword without a colon. Outside headings only a few are recognized, since a variable may be
/// called `target`.
std::optional<Key> bare_keyword(std::string_view line, bool is_heading) {
  const std::optional<Key> key =
      line.find('(') == std::string_view::npos || is_heading ? key_named(line) : std::nullopt;
  if (!key || key == Key::Requirement || key == Key::Property || extent_of(*key) == Extent::OneLine)
    return std::nullopt;
  return is_heading || key == Key::Procedure || key == Key::Transitions || key == Key::Transition ||
                 key == Key::Body
             ? key
             : std::nullopt;
}

std::string text_of(const Table::Cell& cell) {
  std::string text;
  for (const auto& item : cell.content) {
    const auto* paragraph = std::get_if<Paragraph>(&item);
    text += (paragraph != nullptr ? paragraph->text : "⟨table⟩") + ' ';
  }
  return std::string(trimmed(printable(text)));
}

std::size_t number_of(const Table::Cell& cell) {
  const auto* first = cell.content.empty() ? nullptr : std::get_if<Paragraph>(&cell.content.front());
  return first == nullptr ? 0 : first->number;
}

std::optional<Key> keyword_in(const Table::Cell& cell) { return key_named(plain(text_of(cell))); }

/// Returns the text of each column. A cell that is merged with the cell above it gets that cell's text.
std::vector<std::string> texts_of(const Table::Row& row, const std::vector<std::string>& above) {
  std::vector<std::string> texts;
  for (const Table::Cell& cell : row) {
    if (cell.column >= max_columns) break;
    texts.resize(cell.column);
    const bool inherits = cell.is_merged_upwards && cell.column < above.size() &&
                          above[cell.column].size() <= longest_merged_cell;
    texts.push_back(inherits ? above[cell.column] : text_of(cell));
  }
  return texts;
}

/// Whether the row holds column headings such as "Priority | Condition | Action", rather than a keyword and
/// its value.
bool are_keyword_headings(const Table::Row& row) {
  const auto is_heading = [](const Table::Cell& cell) {
    return keyword_in(cell) || column_named(plain(text_of(cell))) == Column::Number;
  };
  return std::ranges::count_if(row, [](const Table::Cell& cell) { return keyword_in(cell).has_value(); }) >=
             2 &&
         std::ranges::all_of(row, is_heading) &&
         (row.size() > 2 || std::ranges::count(row, Key::Condition, keyword_in) > 0);
}

/// Appends the numbers of the paragraphs that have text, apart from headings.
void collect_paragraphs(const Content& content, std::vector<std::size_t>& numbers) {
  for (const auto& item : content) {
    if (const auto* paragraph = std::get_if<Paragraph>(&item)) {
      if (!paragraph->is_heading && !trimmed(plain(paragraph->text)).empty())
        numbers.push_back(paragraph->number);
      continue;
    }
    for (const Table::Row& row : std::get<Table>(item).rows) {
      for (const Table::Cell& cell : row) collect_paragraphs(cell.content, numbers);
    }
  }
}

class Outliner {
 public:
  explicit Outliner(const std::string& path) : path_(path) {}

  Outline read() && {
    const Content content = read_content(path_, outline_.omissions);
    add(content);
    std::vector<std::size_t> paragraphs;
    collect_paragraphs(content, paragraphs);
    outline_.paragraphs = paragraphs.size();
    return std::move(outline_);
  }

 private:
  std::string location_of(std::size_t paragraph, std::size_t line = 1) const {
    return fmt::format("{}:{}:{}", path_, paragraph, line);
  }

  void add(const Content& content) {
    for (const auto& item : content)
      match(
          item, [&](const Paragraph& paragraph) { add(paragraph); }, [&](const Table& table) { add(table); });
  }

  void add(const Paragraph& paragraph) {
    std::size_t number = 0;
    bool has_prose = false;
    for (const auto& part : std::views::split(paragraph.text, '\n'))
      has_prose |= add(line_at(location_of(paragraph.number, ++number), {part.begin(), part.end()}),
                       paragraph.is_heading);
    if (has_prose && !paragraph.is_heading) outline_.prose.push_back(paragraph.number);
    if (number == 0) add(Line{}, false);
  }

  /// Returns whether the line is prose.
  bool add(Line line, bool is_heading) {
    if (const std::optional<Labelled> labelled = split_at_keyword(line.text); labelled && !owes_value_) {
      open(labelled->key, line.origin);
      line.text = labelled->value;
    } else if (const std::optional<Key> key = bare_keyword(line.text, is_heading); key && !owes_value_) {
      open(*key, line.origin);
      return false;
    } else if (is_heading && !owes_value_) {
      close();
    }
    if (line.text.empty()) {
      if (extent_ == Extent::ToEmptyLine && !outline_.fields.back().lines.empty()) close();
      return false;
    }
    if (extent_ == Extent::Nothing) outline_.fields.push_back({Key::Prose, line.origin});
    outline_.fields.back().lines.push_back(std::move(line));
    owes_value_ = false;
    if (extent_ == Extent::OneLine) close();
    const Key key = outline_.fields.back().key;
    return key == Key::Prose || (!is_in_section_ && belongs_to_section(key));
  }

  void open(Key key, const Passage& origin) {
    outline_.fields.push_back({key, origin});
    extent_ = extent_of(key);
    is_in_section_ = is_in_section_ || key == Key::Mode || key == Key::Module;
  }

  void close() {
    extent_ = Extent::Nothing;
    owes_value_ = false;
  }

  void add(const Table& table) {
    if (table.rows.empty() || add_as_dictionary(table)) return;
    const Table::Row& top = table.rows.front();
    if (!are_keyword_headings(top)) {
      for (const Table::Row& row : table.rows) add_pairs(row);
      return;
    }
    for (const Table::Row& row : table.rows | std::views::drop(1)) add_under(top, row);
  }

  bool add_as_dictionary(const Table& table) {
    constexpr std::size_t most_title_rows = 3;
    DictionaryTable dictionary;
    syntax::Numerals numerals(true);
    std::vector<std::string> texts;
    std::size_t first_row = 0;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      texts = texts_of(table.rows[i], texts);
      if (dictionary.rows.empty() && i > most_title_rows) break;
      if (texts.empty() || (dictionary.rows.empty() && !are_dictionary_headings(texts))) continue;
      if (dictionary.rows.empty()) first_row = i;
      for (const std::string& text : texts) numerals.learn_from({plain(text)});
      dictionary.rows.push_back({texts, location_of(number_of(table.rows[i].front()))});
    }
    if (dictionary.rows.empty()) return false;
    for (const Table::Row& title : std::span(table.rows).first(first_row)) {
      for (const Table::Cell& cell : title) collect_paragraphs(cell.content, outline_.prose);
    }
    dictionary.number_in = [numerals](const syntax::Cell& cell) { return numerals.read(cell); };
    outline_.dictionaries.push_back(std::move(dictionary));
    close();
    return true;
  }

  void add_pairs(const Table::Row& row) {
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
    if (row.size() > 1 && row.front().is_merged_upwards) close();
  }

  void add_under(const Table::Row& headings, const Table::Row& row) {
    const bool is_transition = std::ranges::count(headings, Key::Condition, keyword_in) > 0;
    if (is_transition && !row.empty())
      open(Key::Transition, line_at(location_of(number_of(row.front())), text_of(row.front())).origin);
    for (const Table::Cell& cell : row) {
      const auto heading = std::ranges::find(headings, cell.column, &Table::Cell::column);
      if (heading == headings.end()) {
        collect_paragraphs(cell.content, outline_.prose);
      } else if (keyword_in(*heading)) {
        add_value(*heading, cell);
      }
    }
  }

  void add_value(const Table::Cell& keyword, const Table::Cell& value) {
    const Key key = *keyword_in(keyword);
    open(key, line_at(location_of(number_of(value)), text_of(value)).origin);
    // Code in a cell may contain keywords. Other values must not be read as keywords: a mode may be called
    // Exit.
    owes_value_ = extent_ == Extent::OneLine || extent_ == Extent::ToEmptyLine;
    add(value.content);
    close();
  }

  const std::string& path_;
  Outline outline_;
  Extent extent_ = Extent::Nothing;  ///< That of the last field, while the field is open.
  bool owes_value_ = false;          ///< The next line is a value, even if it looks like a keyword.
  bool is_in_section_ = false;
};

}  // namespace

Outline read_outline(const std::string& path) {
  if (lower_case(std::filesystem::path(path).extension().string()) == ".csv")
    return {.dictionaries = {read_csv(path)}};
  Outline outline = Outliner(path).read();
  const auto begins_something = [](const Field& field) {
    return field.key == Key::Mode || field.key == Key::Module || field.key == Key::Requirement ||
           field.key == Key::Property || field.key == Key::Waive;
  };
  if (outline.dictionaries.empty() && std::ranges::none_of(outline.fields, begins_something)) {
    reject(fmt::format("'{}' has no keyword of the template, such as 'Mode Name:', and no data dictionary",
                       path),
           "`assay import --template` writes a document to fill in");
  }
  return outline;
}

}  // namespace assay::word
