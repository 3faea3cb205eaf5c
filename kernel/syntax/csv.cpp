#include "kernel/syntax/csv.h"

#include <csv.h>
#include <fmt/core.h>

#include <charconv>

#include "kernel/base/diagnostic.h"

namespace assay::syntax {
namespace {

/// More than a model has variables. Without a limit, a file of commas would take 64 times its size in memory.
constexpr std::size_t most_columns = 300'000;

/// Of the text, without the spaces around it. Those that do not break count too.
std::string_view trimmed(std::string_view text) {
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

class RecordReader {
 public:
  RecordReader(const Span& text, char separator, Quotes quotes)
      : cell_{text.source, text.begin, text.begin}, end_(text.end) {
    csv_init(&parser_, CSV_REPALL_NL | (quotes == Quotes::Strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  }
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader() { csv_free(&parser_); }

  void read(const std::function<void(const Record&)>& take) {
    // A byte at a time, since libcsv does not say where a cell is.
    for (; cell_.end < end_; ++cell_.end) {
      if (csv_parse(&parser_, &cell_.source->text[cell_.end], 1, end_cell, end_record, this) != 1)
        reject(cell_, "a quote in this cell is out of place",
               "put the cell in quotes, and double those in it");
      if (record_.size() > most_columns)
        reject(record_.back().span, fmt::format("this is past the limit of {} columns", most_columns));
      if (is_complete_) hand_over(take);
    }
    if (csv_fini(&parser_, end_cell, end_record, this) != 0) reject(cell_, "this quote is never closed");
    hand_over(take);
  }

 private:
  static void end_cell(void* text, std::size_t size, void* reader) {
    auto& self = *static_cast<RecordReader*>(reader);
    const std::string_view written = trimmed(self.cell_.text());
    const auto begin = static_cast<std::size_t>(written.begin() - self.cell_.source->text.data());
    self.record_.push_back({std::string(trimmed({static_cast<const char*>(text), size})),
                            {self.cell_.source, begin, begin + written.size()}});
    self.cell_.begin = self.cell_.end + 1;
  }

  static void end_record(int, void* reader) {
    auto& self = *static_cast<RecordReader*>(reader);
    self.is_complete_ = true;
    self.cell_.begin = self.cell_.end + 1;
  }

  /// Not from within a callback, since `take` may throw and libcsv is C.
  void hand_over(const std::function<void(const Record&)>& take) {
    while (!record_.empty() && record_.back().text.empty()) record_.pop_back();
    if (!record_.empty()) take(record_);
    record_.clear();
    is_complete_ = false;
  }

  csv_parser parser_{};
  Span cell_;  ///< As much of it as has been read.
  std::size_t end_;
  Record record_;
  bool is_complete_ = false;
};

bool looks_like_formula(std::string_view text) {
  double number = 0;
  return text.find_first_of("=+-@") == 0 &&
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

std::string csv_cell(std::string text) {
  if (looks_like_formula(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace

void for_each_record(const Span& text, char separator, Quotes quotes,
                     const std::function<void(const Record&)>& take) {
  RecordReader(text, separator, quotes).read(take);
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) line += (i > 0 ? "," : "") + csv_cell(cells[i]);
  return line + '\n';
}

}  // namespace assay::syntax
