#include "kernel/frontends/word/dictionary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/keywords.h"
#include "kernel/support/syntax/csv_sheet.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

using ColumnRoles = std::vector<std::optional<DictionaryColumn>>;
using Row = DictionaryTable::Row;

/// Identifies the columns. If there is a column of symbols, the column of names is only a description.
ColumnRoles identify_columns(const std::vector<std::string>& headings) {
  ColumnRoles columns;
  for (const std::string& heading : headings) columns.push_back(find_column(normalize_characters(heading)));
  const bool has_symbols = std::ranges::count(columns, DictionaryColumn::Symbol) > 0;
  std::ranges::replace(columns, DictionaryColumn::Name,
                       has_symbols ? DictionaryColumn::Description : DictionaryColumn::Symbol);
  return columns;
}

DictionaryEntry::Kind parse_kind(const Span& text) {
  using enum DictionaryEntry::Kind;
  static const std::map<std::string, DictionaryEntry::Kind> kinds{
      {"", Unspecified},    {"variable", Variable},  {"var", Variable},      {"state", Variable},
      {"output", Variable}, {"local", Variable},     {"internal", Variable}, {"变量", Variable},
      {"输出", Variable},   {"input", Input},        {"输入", Input},        {"constant", Constant},
      {"const", Constant},  {"parameter", Constant}, {"常量", Constant}};
  const auto found = kinds.find(lower_case(text.text()));
  if (found == kinds.end())
    reject(text, fmt::format("unknown kind '{}'", text.text()), "the kinds are variable, input and constant");
  return found->second;
}

bool is_infinite_bound(DictionaryColumn column, std::string_view text) {
  if (column == DictionaryColumn::Min) return text == "-inf" || text == "-∞";
  return column == DictionaryColumn::Max && (text == "inf" || text == "+inf" || text == "∞" || text == "+∞");
}

SourceMapEntry origin_of(const Row& row) {
  SourceMapEntry origin = make_line(row.location, fmt::format("{}", fmt::join(row.cells, " | "))).origin;
  origin.context = "the dictionary";
  return origin;
}

class DictionaryRowReader {
 public:
  DictionaryRowReader(const DictionaryTable& table, const ColumnRoles& columns, const Row& row,
                      TranslationErrors& errors)
      : table_(table), origin_(origin_of(row)), errors_(errors) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), columns.size()); ++i) {
      const std::string text(trimmed(normalize_characters(row.cells[i])));
      // A dash or "none" means an empty cell, except that a variable may be named "none".
      if (is_placeholder(text) && (columns[i] != DictionaryColumn::Symbol || lower_case(text) != "none"))
        continue;
      if (columns[i].value_or(DictionaryColumn::Description) == DictionaryColumn::Description) {
        descriptions_.emplace_back(trimmed(row.cells[i]));
      } else if (columns[i] != DictionaryColumn::RowNumber) {
        cells_.emplace(*columns[i], text);
      }
    }
  }

  /// Returns nothing for a row that is empty or is only a subheading.
  std::optional<DictionaryEntry> read() {
    if (cells_.empty() || (cells_.size() == 1 && descriptions_.empty())) return std::nullopt;
    std::string name = cells_[DictionaryColumn::Symbol];
    std::erase_if(name, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
    std::string type = cells_[DictionaryColumn::Type];
    const std::string dimensions = split_off_dimensions(name) + split_off_dimensions(type);
    require_name(name);
    origin_.context = "the dictionary, at " + name;

    DictionaryEntry entry{span(name), parse_kind(span(cells_[DictionaryColumn::Kind])),
                          DictionaryType::parse(span(type)), dimensions};
    entry.description = fmt::format("{}", fmt::join(descriptions_, "; "));
    // A name with an invalid value is still declared, since otherwise each use of it would be an error too.
    errors_.attempt([&] {
      split_range();
      entry.initial = parse_value(DictionaryColumn::Initial);
      entry.min = parse_value(DictionaryColumn::Min);
      entry.max = parse_value(DictionaryColumn::Max);
      entry.distribution = parse_value(DictionaryColumn::Distribution);
    });
    return entry;
  }

 private:
  Span span(std::string text) const { return span_of(std::move(text), origin_); }

  std::string split_off_dimensions(std::string& text) const {
    const std::size_t open = std::min(text.find('['), text.size());
    std::string dimensions = text.substr(open);
    text = trimmed(text.substr(0, open));
    const bool has_valid_characters = std::ranges::all_of(
        dimensions, [](char c) { return is_identifier_part(c) || c == '[' || c == ']' || c == ' '; });
    if (!has_valid_characters || (!dimensions.empty() && !dimensions.ends_with(']')))
      reject(span(dimensions), "this is not the size of an array", "write it as in float[3] or int[2][N]");
    return dimensions;
  }

  void require_name(const std::string& name) const {
    if (name.empty()) reject(span(name), "this row has no name");
    bool is_name = is_identifier_start(name.front());
    for (std::size_t i = 1; i < name.size(); ++i)
      is_name =
          is_name && (is_identifier_part(name[i]) || (name[i] == '.' && is_identifier_start(name[i + 1])));
    if (!is_name)
      reject(span(name), fmt::format("'{}' cannot be a name", name),
             "use ASCII letters, digits, '_' and '.'");
    if (name != "true" && name != "false" && std::ranges::count(req::grammar().keywords, name) > 0)
      reject(span(name), fmt::format("'{}' is reserved, so it cannot be a name", name));
  }

  void set_bound(DictionaryColumn column, std::string_view text) {
    std::string& end = cells_[column];
    if (!end.empty() && end != text)
      reject(span(end), fmt::format("the range ends at {}, but another column has {}", text, end),
             "keep one of them");
    end = text;
  }

  /// Splits a range such as "[0, 9]", "0..9" or "0 ~ 9" into its minimum and maximum.
  void split_range() {
    std::string_view range = cells_[DictionaryColumn::Range];
    if (range.empty()) return;
    if (range.starts_with('[') && range.ends_with(']')) range = range.substr(1, range.size() - 2);
    for (const std::string_view separator : {"...", "..", "~", " to ", ";", ", ", ","}) {
      const std::size_t at = range.find(separator);
      if (at == std::string_view::npos || at != range.rfind(separator)) continue;
      set_bound(DictionaryColumn::Min, trimmed(range.substr(0, at)));
      set_bound(DictionaryColumn::Max, trimmed(range.substr(at + separator.size())));
      return;
    }
    reject(span(std::string(range)), "this is not a range", "write it as in [0, 9] or 0..9");
  }

  std::optional<Expression> parse_value(DictionaryColumn column) {
    std::string text = cells_[column];
    if (text.empty() || is_infinite_bound(column, lower_case(text))) return std::nullopt;
    // Spreadsheets may write a negative number in parentheses, as in (5).
    if (text.starts_with('(') && text.ends_with(')') &&
        table_.parse_number({text.substr(1, text.size() - 2), span(text)}))
      reject(span(text), fmt::format("{} could be positive or negative", text),
             "write it with a minus, or with no brackets");
    if (const std::optional<double> number = table_.parse_number({text, span(text)}))
      text = fmt::format("{}", *number);
    std::ranges::replace(text, '{', '[');
    std::ranges::replace(text, '}', ']');
    Expression value = CodeParser(normalize_code({{printable(text), origin_}}, {}, errors_), errors_).value();
    if (value.kind == Expression::Kind::Duration)
      reject(value.span, "a value takes no unit", "give the unit a column of its own");
    return value;
  }

  const DictionaryTable& table_;
  SourceMapEntry origin_;
  TranslationErrors& errors_;
  std::map<DictionaryColumn, std::string> cells_;
  std::vector<std::string> descriptions_;
};

bool are_equivalent(const DictionaryEntry& a, const DictionaryEntry& b) {
  const auto comparison_key = [](const DictionaryEntry& entry) {
    const auto text = [](const std::optional<Expression>& value) { return value ? value->span.text() : ""; };
    return std::tuple(entry.kind, entry.type, entry.dimensions, text(entry.initial), text(entry.min),
                      text(entry.max), text(entry.distribution));
  };
  return comparison_key(a) == comparison_key(b);
}

/// Adds a review mark for each unread column that holds numbers, since an unknown heading may well mean
/// "initial value".
void mark_unread_numbers(const DictionaryTable& table, const ColumnRoles& columns,
                         std::vector<ReviewMark>& marks) {
  const Row& headings = table.rows.front();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto has_number = [&](const Row& row) {
      return i < row.cells.size() && row.cells[i].find_first_of("0123456789") != std::string::npos &&
             row.cells[i].find_first_not_of("0123456789+-.,eE ") == std::string::npos;
    };
    const bool is_repeated =
        columns[i] != DictionaryColumn::Description && columns[i] != DictionaryColumn::RowNumber &&
        std::ranges::find(columns, columns[i]) - columns.begin() != static_cast<std::ptrdiff_t>(i);
    if ((columns[i] && !is_repeated) || trimmed(headings.cells[i]).empty() ||
        std::ranges::none_of(table.rows, has_number))
      continue;
    marks.push_back({ReviewMark::translation, "dictionary",
                     fmt::format("the numbers in the column '{}' are not read", headings.cells[i]),
                     span_of("", origin_of(headings))});
  }
}

}  // namespace

bool are_dictionary_headings(const std::vector<std::string>& cells) {
  const ColumnRoles columns = identify_columns(cells);
  return std::ranges::count(columns, DictionaryColumn::Symbol) > 0 &&
         std::ranges::count(columns, DictionaryColumn::Type) > 0;
}

DictionaryTable read_csv_dictionary(const std::string& path) {
  const Span file = whole_span(read_source(path));
  const syntax::CsvSheet sheet(
      file, [](const std::string& text) { return find_column(normalize_characters(text)).has_value(); });
  DictionaryTable table{
      .parse_number = [sheet](const syntax::CsvCell& cell) { return sheet.parse_number(cell); }};
  std::size_t line = 1;
  // Lines are counted incrementally: `format_location` would start from the top for each row.
  std::size_t counted = 0;
  const auto add = [&](const syntax::CsvRecord& record) {
    for (const std::string& text = file.source->text; counted < record.front().span.begin; ++counted) {
      if (text[counted] == '\n' || (text[counted] == '\r' && text[counted + 1] != '\n')) ++line;
    }
    Row& row = table.rows.emplace_back(Row{.location = fmt::format("{}:{}:1", path, line)});
    for (const syntax::CsvCell& cell : record) row.cells.push_back(cell.text);
  };
  add(sheet.header());
  if (!are_dictionary_headings(table.rows.front().cells))
    reject(fmt::format("'{}' is no data dictionary", path),
           "it needs a row of headings, with Name and Type among them");
  sheet.for_each_row(add);
  return table;
}

void DataDictionary::add(const DictionaryTable& table, TranslationErrors& errors) {
  const ColumnRoles columns = identify_columns(table.rows.front().cells);
  mark_unread_numbers(table, columns, marks);
  for (const Row& row : table.rows) {
    // The headings are skipped, also where a long table repeats them.
    if (are_dictionary_headings(row.cells) && identify_columns(row.cells) == columns) continue;
    errors.attempt([&] {
      std::optional<DictionaryEntry> entry = DictionaryRowReader(table, columns, row, errors).read();
      if (!entry) return;
      const std::string name(entry->name.text());
      if (names.insert(name).second) {
        entries.push_back(std::move(*entry));
        return;
      }
      const DictionaryEntry& first =
          *std::ranges::find(entries, name, [](const DictionaryEntry& e) { return e.name.text(); });
      if (!are_equivalent(first, *entry))
        reject(entry->name,
               fmt::format("'{}' is declared otherwise at {}", name, format_location(first.name)));
    });
  }
}

}  // namespace assay::word
