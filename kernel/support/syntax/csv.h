#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/support/source.h"

/// Reads and writes CSV. The reader records the source position of every cell, for error messages.
namespace assay::syntax {

struct CsvCell {
  std::string text;  ///< The content, without its quotes and the surrounding spaces.
  Span span;
};

using CsvRecord = std::vector<CsvCell>;

enum class QuoteMode : bool { Lenient, Strict };

/// Calls `visit` for each record. Trailing empty cells are dropped, and so are empty records. Throws
/// InputError if a record has too many cells or, with QuoteMode::Strict, if a quote is misplaced.
void for_each_record(const Span& text, char separator, QuoteMode quotes,
                     const std::function<void(const CsvRecord&)>& visit);

/// Formats one record, including its line break. Cells that a spreadsheet would run as formulas are escaped.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace assay::syntax
