#pragma once

#include "kernel/syntax/numerals.h"

namespace assay::syntax {

/// A CSV file as a spreadsheet saves it: with commas, semicolons or tabs, and maybe a title above the header.
/// All of it throws InputError.
class Sheet {
 public:
  /// The header is the row with the most cells that the caller knows as headings, and the separator is the
  /// one that gives it the most. If it knows none, the header is the first row.
  Sheet(const Span& file, const std::function<bool(const std::string&)>& is_heading);

  const Record& header() const { return header_; }
  /// Those below the header that are not empty. None has more cells than the header.
  void for_each_row(const std::function<void(const Record&)>& take) const;
  /// See Numerals::read.
  std::optional<double> number_in(const Cell& cell) const { return numerals_.read(cell); }

 private:
  struct Layout {
    char separator;
    Span table;  ///< From the line of the header on.
  };

  static Layout find_layout(const Span& file, const std::function<bool(const std::string&)>& is_heading);

  Layout layout_;
  Numerals numerals_;
  Record header_;
};

}  // namespace assay::syntax
