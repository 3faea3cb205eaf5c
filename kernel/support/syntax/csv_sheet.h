#pragma once

#include "kernel/support/syntax/localized_number_parser.h"

/// Reads a CSV file as a spreadsheet saves it. The separator may be a comma, a semicolon or a tab, and there
/// may be title lines above the header. Both are detected automatically.
namespace assay::syntax {

/// The constructor and the methods throw InputError on malformed input.
class CsvSheet {
 public:
  /// Chooses the separator and the header row that give the most cells for which `is_heading` is true. If it
  /// is true for no cell, the header is the first row.
  CsvSheet(const Span& file, const std::function<bool(const std::string&)>& is_heading);

  const CsvRecord& header() const { return header_; }
  /// Visits the non-empty rows below the header. A row with more cells than the header is rejected.
  void for_each_row(const std::function<void(const CsvRecord&)>& visit) const;
  /// See LocalizedNumberParser::read.
  std::optional<double> parse_number(const CsvCell& cell) const { return number_parser_.read(cell); }

 private:
  struct Layout {
    char separator;
    Span table;  ///< The text from the header line to the end of the file.
  };

  static Layout find_layout(const Span& file, const std::function<bool(const std::string&)>& is_heading);

  Layout layout_;
  LocalizedNumberParser number_parser_;
  CsvRecord header_;
};

}  // namespace assay::syntax
