#include "kernel/syntax/csv.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "kernel/base/diagnostic.h"
#include "kernel/syntax/utf8.h"

namespace assay::syntax {
namespace {

/// This is more than any model has variables. Without a limit, a file of commas would take 64 times its size
/// in memory.
constexpr std::size_t most_columns = 300'000;

constexpr std::string_view no_break_space = "\u00A0";

/// Removes leading and trailing spaces, tabs and no-break spaces.
std::string_view trimmed(std::string_view text) {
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
  CellReader(const Span& text, char separator, Quotes quotes)
      : source_(text.source),
        text_(std::string_view(text.source->text).substr(0, text.end)),
        at_(text.begin),
        separator_(separator),
        quotes_(quotes) {}

  bool is_done() const { return at_ >= text_.size(); }

  Cell next() {
    begin_ = at_;
    at_ = past_blanks(at_);
    const std::string content = accept('"') ? quoted() : bare();
    const std::string_view written = trimmed(so_far().text());
    const auto begin = static_cast<std::size_t>(written.data() - text_.data());
    return {with_plain_spaces(trimmed(content)), {source_, begin, begin + written.size()}};
  }

  /// Consumes the separator or line break after the last cell. Returns true if the record has more cells.
  bool pass_separator() { return !is_done() && text_[at_++] == separator_; }

 private:
  bool accept(char wanted) {
    if (is_done() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  bool ends_cell(std::size_t at) const {
    return at == text_.size() || text_[at] == separator_ || text_[at] == '\r' || text_[at] == '\n';
  }

  std::size_t past_blanks(std::size_t at) const {
    while (!ends_cell(at) && (text_[at] == ' ' || text_[at] == '\t')) ++at;
    return at;
  }

  Span so_far() const { return {source_, begin_, at_}; }

  void meet_stray_quote() const {
    if (quotes_ == Quotes::Strict)
      reject(so_far(), "a quote in this cell is out of place",
             "put the whole cell in quotes, and write each quote inside it twice");
  }

  std::string bare() {
    std::string content;
    for (; !ends_cell(at_); ++at_) {
      if (text_[at_] == '"') meet_stray_quote();
      content += text_[at_];
    }
    return content;
  }

  std::string quoted() {
    std::string content;
    while (!is_done()) {
      const char letter = text_[at_++];
      if (letter == '"' && !accept('"')) {
        if (const std::size_t end = past_blanks(at_); ends_cell(end)) {
          at_ = end;
          return content;
        }
        meet_stray_quote();
      }
      content += letter;
    }
    if (quotes_ == Quotes::Strict) reject(so_far(), "this quote is never closed");
    return content;
  }

  std::shared_ptr<const Source> source_;
  std::string_view text_;
  std::size_t at_;
  std::size_t begin_ = 0;  ///< Where the current cell starts.
  char separator_;
  Quotes quotes_;
};

/// Spreadsheets ignore white space before the sign that starts a formula. A plain number is not a formula.
bool looks_like_formula(std::string_view text) {
  double number = 0;
  const std::size_t sign = text.find_first_of("=+-@");
  return sign != std::string_view::npos && sign == text.find_first_not_of(" \t\r\n") &&
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

std::string csv_cell(std::string text) {
  if (looks_like_formula(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void for_each_record(const Span& text, char separator, Quotes quotes,
                     const std::function<void(const Record&)>& take) {
  CellReader cells(text, separator, quotes);
  for (Record record; !cells.is_done(); record.clear()) {
    for (bool goes_on = true; goes_on; goes_on = cells.pass_separator()) {
      record.push_back(cells.next());
      if (record.size() > most_columns)
        reject(record.back().span, fmt::format("this is past the limit of {} columns", most_columns));
    }
    while (!record.empty() && record.back().text.empty()) record.pop_back();
    if (!record.empty()) take(record);
  }
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) line += (i > 0 ? "," : "") + csv_cell(valid_utf8(cells[i]));
  return line + '\n';
}

}  // namespace assay::syntax
