#include "kernel/front/word/dictionary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernel/base/text.h"
#include "kernel/front/requirements/grammar.h"
#include "kernel/front/word/characters.h"
#include "kernel/front/word/keywords.h"
#include "kernel/syntax/sheet.h"

namespace assay::word {
namespace {

using Columns = std::vector<std::optional<Column>>;
using Row = DictionaryTable::Row;

/// Identifies the columns. If there is a column of symbols, the column of names is only a description.
Columns columns_of(const std::vector<std::string>& headings) {
  Columns columns;
  for (const std::string& heading : headings) columns.push_back(column_named(plain(heading)));
  const bool has_symbols = std::ranges::count(columns, Column::Symbol) > 0;
  std::ranges::replace(columns, Column::Name, has_symbols ? Column::Remark : Column::Symbol);
  return columns;
}

Entry::Kind kind_named(const Span& text) {
  using enum Entry::Kind;
  static const std::map<std::string, Entry::Kind> kinds{
      {"", Unsaid},         {"variable", Variable},  {"var", Variable},      {"state", Variable},
      {"output", Variable}, {"local", Variable},     {"internal", Variable}, {"变量", Variable},
      {"输出", Variable},   {"input", Input},        {"输入", Input},        {"constant", Constant},
      {"const", Constant},  {"parameter", Constant}, {"常量", Constant}};
  const auto found = kinds.find(lower_case(text.text()));
  if (found == kinds.end())
    reject(text, fmt::format("unknown kind '{}'", text.text()), "the kinds are variable, input and constant");
  return found->second;
}

bool is_open_end(Column column, std::string_view text) {
  if (column == Column::Min) return text == "-inf" || text == "-∞";
  return column == Column::Max && (text == "inf" || text == "+inf" || text == "∞" || text == "+∞");
}

Passage origin_of(const Row& row) {
  Passage origin = line_at(row.location, fmt::format("{}", fmt::join(row.cells, " | "))).origin;
  origin.context = "the dictionary";
  return origin;
}

class RowReader {
 public:
  RowReader(const DictionaryTable& table, const Columns& columns, const Row& row, Troubles& troubles)
      : table_(table), origin_(origin_of(row)), troubles_(troubles) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), columns.size()); ++i) {
      const std::string text(trimmed(plain(row.cells[i])));
      if (says_nothing(text) && (columns[i] != Column::Symbol || lower_case(text) != "none")) continue;
      if (columns[i].value_or(Column::Remark) == Column::Remark) {
        remarks_.emplace_back(trimmed(row.cells[i]));
      } else if (columns[i] != Column::Number) {
        cells_.emplace(*columns[i], text);
      }
    }
  }

  /// Returns nothing for a row that is empty or is only a subheading.
  std::optional<Entry> read() {
    if (cells_.empty() || (cells_.size() == 1 && remarks_.empty())) return std::nullopt;
    std::string name = cells_[Column::Symbol];
    std::erase_if(name, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
    std::string type = cells_[Column::Type];
    const std::string dimensions = cut_dimensions(name) + cut_dimensions(type);
    require_name(name);
    origin_.context = "the dictionary, at " + name;

    Entry entry{span(name), kind_named(span(cells_[Column::Kind])), DataType::named(span(type)), dimensions};
    entry.description = fmt::format("{}", fmt::join(remarks_, "; "));
    // A name with an invalid value is still declared, since otherwise each use of it would be an error too.
    troubles_.attempt([&] {
      split_range();
      entry.initial = value_in(Column::Initial);
      entry.min = value_in(Column::Min);
      entry.max = value_in(Column::Max);
      entry.distribution = value_in(Column::Distribution);
    });
    return entry;
  }

 private:
  Span span(std::string text) const { return span_of(std::move(text), origin_); }

  std::string cut_dimensions(std::string& text) const {
    const std::size_t open = std::min(text.find('['), text.size());
    std::string dimensions = text.substr(open);
    text = trimmed(text.substr(0, open));
    const bool is_plain = std::ranges::all_of(
        dimensions, [](char c) { return is_letter_or_digit(c) || c == '[' || c == ']' || c == ' '; });
    if (!is_plain || (!dimensions.empty() && !dimensions.ends_with(']')))
      reject(span(dimensions), "this is not the size of an array", "write it as in float[3] or int[2][N]");
    return dimensions;
  }

  void require_name(const std::string& name) const {
    if (name.empty()) reject(span(name), "this row has no name");
    bool is_name = is_letter(name.front());
    for (std::size_t i = 1; i < name.size(); ++i)
      is_name = is_name && (is_letter_or_digit(name[i]) || (name[i] == '.' && is_letter(name[i + 1])));
    if (!is_name)
      reject(span(name), fmt::format("'{}' cannot be a name", name),
             "use ASCII letters, digits, '_' and '.'");
    if (name != "true" && name != "false" && std::ranges::count(requirements::grammar().keywords, name) > 0)
      reject(span(name), fmt::format("'{}' is reserved, so it cannot be a name", name));
  }

  void set_end(Column column, std::string_view text) {
    std::string& end = cells_[column];
    if (!end.empty() && end != text)
      reject(span(end), fmt::format("the range ends at {}, but another column has {}", text, end),
             "keep one of them");
    end = text;
  }

  /// Splits a range such as "[0, 9]", "0..9" or "0 ~ 9" into its minimum and maximum.
  void split_range() {
    std::string_view range = cells_[Column::Range];
    if (range.empty()) return;
    if (range.starts_with('[') && range.ends_with(']')) range = range.substr(1, range.size() - 2);
    for (const std::string_view separator : {"...", "..", "~", " to ", ";", ", ", ","}) {
      const std::size_t at = range.find(separator);
      if (at == std::string_view::npos || at != range.rfind(separator)) continue;
      set_end(Column::Min, trimmed(range.substr(0, at)));
      set_end(Column::Max, trimmed(range.substr(at + separator.size())));
      return;
    }
    reject(span(std::string(range)), "this is not a range", "write it as in [0, 9] or 0..9");
  }

  std::optional<Expression> value_in(Column column) {
    std::string text = cells_[column];
    if (text.empty() || is_open_end(column, lower_case(text))) return std::nullopt;
    if (text.starts_with('(') && text.ends_with(')') &&
        table_.number_in({text.substr(1, text.size() - 2), span(text)}))
      reject(span(text), fmt::format("{} could be positive or negative", text),
             "write it with a minus, or with no brackets");
    if (const std::optional<double> number = table_.number_in({text, span(text)}))
      text = fmt::format("{}", *number);
    std::ranges::replace(text, '{', '[');
    std::ranges::replace(text, '}', ']');
    Expression value = CodeParser(tidy_code({{printable(text), origin_}}, {}, troubles_), troubles_).value();
    if (value.kind == Expression::Kind::Duration)
      reject(value.span, "a value takes no unit", "give the unit a column of its own");
    return value;
  }

  const DictionaryTable& table_;
  Passage origin_;
  Troubles& troubles_;
  std::map<Column, std::string> cells_;
  std::vector<std::string> remarks_;
};

bool say_the_same(const Entry& a, const Entry& b) {
  const auto essence = [](const Entry& entry) {
    const auto text = [](const std::optional<Expression>& value) { return value ? value->span.text() : ""; };
    return std::tuple(entry.kind, entry.type, entry.dimensions, text(entry.initial), text(entry.min),
                      text(entry.max), text(entry.distribution));
  };
  return essence(a) == essence(b);
}

/// Adds a review mark for each unread column that holds numbers, since an unknown heading may well mean
/// "initial value".
void mark_unread_numbers(const DictionaryTable& table, const Columns& columns, std::vector<Mark>& marks) {
  const Row& headings = table.rows.front();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto has_number = [&](const Row& row) {
      return i < row.cells.size() && row.cells[i].find_first_of("0123456789") != std::string::npos &&
             row.cells[i].find_first_not_of("0123456789+-.,eE ") == std::string::npos;
    };
    const bool is_repeated =
        columns[i] != Column::Remark && columns[i] != Column::Number &&
        std::ranges::find(columns, columns[i]) - columns.begin() != static_cast<std::ptrdiff_t>(i);
    if ((columns[i] && !is_repeated) || trimmed(headings.cells[i]).empty() ||
        std::ranges::none_of(table.rows, has_number))
      continue;
    marks.push_back({Mark::translation, "dictionary",
                     fmt::format("the numbers in the column '{}' are not read", headings.cells[i]),
                     span_of("", origin_of(headings))});
  }
}

}  // namespace

bool are_dictionary_headings(const std::vector<std::string>& cells) {
  const Columns columns = columns_of(cells);
  return std::ranges::count(columns, Column::Symbol) > 0 && std::ranges::count(columns, Column::Type) > 0;
}

DictionaryTable read_csv(const std::string& path) {
  const Span file = whole(read_source(path));
  const syntax::Sheet sheet(file,
                            [](const std::string& text) { return column_named(plain(text)).has_value(); });
  DictionaryTable table{.number_in = [sheet](const syntax::Cell& cell) { return sheet.number_in(cell); }};
  std::size_t line = 1;
  // Lines are counted incrementally: `format_location` would start from the top for each row.
  std::size_t counted = 0;
  const auto add = [&](const syntax::Record& record) {
    for (const std::string& text = file.source->text; counted < record.front().span.begin; ++counted) {
      if (text[counted] == '\n' || (text[counted] == '\r' && text[counted + 1] != '\n')) ++line;
    }
    Row& row = table.rows.emplace_back(Row{.location = fmt::format("{}:{}:1", path, line)});
    for (const syntax::Cell& cell : record) row.cells.push_back(cell.text);
  };
  add(sheet.header());
  if (!are_dictionary_headings(table.rows.front().cells))
    reject(fmt::format("'{}' is no data dictionary", path),
           "it needs a row of headings, with Name and Type among them");
  sheet.for_each_row(add);
  return table;
}

void Dictionary::add(const DictionaryTable& table, Troubles& troubles) {
  const Columns columns = columns_of(table.rows.front().cells);
  mark_unread_numbers(table, columns, marks);
  for (const Row& row : table.rows) {
    if (are_dictionary_headings(row.cells) && columns_of(row.cells) == columns) continue;
    troubles.attempt([&] {
      std::optional<Entry> entry = RowReader(table, columns, row, troubles).read();
      if (!entry) return;
      const std::string name(entry->name.text());
      if (names.insert(name).second) {
        entries.push_back(std::move(*entry));
        return;
      }
      const Entry& first = *std::ranges::find(entries, name, [](const Entry& e) { return e.name.text(); });
      if (!say_the_same(first, *entry))
        reject(entry->name, fmt::format("'{}' is declared otherwise at {}", name, locate(first.name)));
    });
  }
}

}  // namespace assay::word
