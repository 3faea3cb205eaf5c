#include "kernel/support/syntax/csv.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/utf8.h"

namespace assay::syntax {
namespace {

/// This is more than any model has variables. Without a limit, a file of commas would take 64 times its size
/// in memory.
constexpr std::size_t max_columns = 300'000;

constexpr std::string_view no_break_space = "\u00A0";

/// Removes leading and trailing spaces, tabs and no-break spaces.
std::string_view without_padding(std::string_view text) {
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : std::to_array<std::string_view>({" ", "\t", no_break_space})) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find(no_break_space)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += ' ';
    text.remove_prefix(at + no_break_space.size());
  }
  return plain.append(text);
}

/// Reads one cell at a time. We do not use libcsv, because it does not report the position of a cell and may
/// be missing from an installation without root access.
class CellReader {
 public:
  CellReader(const Span& text, char separator, QuoteMode quotes)
      : source_(text.source),
        text_(std::string_view(text.source->text).substr(0, text.end)),
        position_(text.begin),
        separator_(separator),
        quotes_(quotes) {}

  bool is_done() const { return position_ >= text_.size(); }

  CsvCell next() {
    cell_begin_ = position_;
    position_ = first_non_blank(position_);
    const std::string content = accept('"') ? read_quoted() : read_unquoted();
    const std::string_view written = without_padding(cell_span().text());
    const auto begin = static_cast<std::size_t>(written.data() - text_.data());
    return {with_plain_spaces(without_padding(content)), {source_, begin, begin + written.size()}};
  }

  /// Consumes the separator or line break after the last cell. Returns true if the record has more cells.
  bool consume_separator() { return !is_done() && text_[position_++] == separator_; }

 private:
  bool accept(char wanted) {
    if (is_done() || text_[position_] != wanted) return false;
    ++position_;
    return true;
  }

  bool ends_cell(std::size_t at) const {
    return at == text_.size() || text_[at] == separator_ || text_[at] == '\r' || text_[at] == '\n';
  }

  std::size_t first_non_blank(std::size_t at) const {
    while (!ends_cell(at) && (text_[at] == ' ' || text_[at] == '\t')) ++at;
    return at;
  }

  Span cell_span() const { return {source_, cell_begin_, position_}; }

  void on_stray_quote() const {
    if (quotes_ == QuoteMode::Strict)
      reject(cell_span(), "a quote in this cell is out of place",
             "put the whole cell in quotes, and write each quote inside it twice");
  }

  std::string read_unquoted() {
    std::string content;
    for (; !ends_cell(position_); ++position_) {
      if (text_[position_] == '"') on_stray_quote();
      content += text_[position_];
    }
    return content;
  }

  std::string read_quoted() {
    std::string content;
    while (!is_done()) {
      const char letter = text_[position_++];
      if (letter == '"' && !accept('"')) {
        if (const std::size_t end = first_non_blank(position_); ends_cell(end)) {
          position_ = end;
          return content;
        }
        on_stray_quote();
      }
      content += letter;
    }
    if (quotes_ == QuoteMode::Strict) reject(cell_span(), "this quote is never closed");
    return content;
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::size_t position_;
  std::size_t cell_begin_ = 0;  ///< Where the current cell starts.
  char separator_;
  QuoteMode quotes_;
};

/// Spreadsheets ignore white space before the sign that starts a formula. A plain number is not a formula.
bool looks_like_formula(std::string_view text) {
  double number = 0;
  const std::size_t sign = text.find_first_of("=+-@");
  return sign != std::string_view::npos && sign == text.find_first_not_of(" \t\r\n") &&
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

std::string escape_cell(std::string text) {
  if (looks_like_formula(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void for_each_record(const Span& text, char separator, QuoteMode quotes,
                     const std::function<void(const CsvRecord&)>& visit) {
  CellReader cells(text, separator, quotes);
  for (CsvRecord record; !cells.is_done(); record.clear()) {
    for (bool has_more_cells = true; has_more_cells; has_more_cells = cells.consume_separator()) {
      record.push_back(cells.next());
      if (record.size() > max_columns)
        reject(record.back().span, fmt::format("this is past the limit of {} columns", max_columns));
    }
    while (!record.empty() && record.back().text.empty()) record.pop_back();
    if (!record.empty()) visit(record);
  }
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i)
    line += (i > 0 ? "," : "") + escape_cell(to_valid_utf8(cells[i]));
  return line + '\n';
}

}  // namespace assay::syntax
