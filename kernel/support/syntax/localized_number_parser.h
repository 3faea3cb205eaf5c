#pragma once

#include <optional>

#include "kernel/support/syntax/csv.h"

/// Parses numbers as spreadsheets write them in different locales: with a decimal point or a decimal comma,
/// and possibly with thousands separators.
namespace assay::syntax {

/// Parses the numbers of one file. Most numbers have only one valid reading. `learn_from` uses those to infer
/// the file's decimal mark, which then resolves ambiguous numbers such as "1,234".
class LocalizedNumberParser {
 public:
  /// With `defaults_to_point`, "1.234" is read as a fraction if no other number shows the decimal mark.
  explicit LocalizedNumberParser(bool defaults_to_point) : defaults_to_point_(defaults_to_point) {}

  void learn_from(const CsvCell& cell);
  /// Returns nothing if the cell is not a finite number. Throws InputError if it is still ambiguous.
  std::optional<double> read(const CsvCell& cell) const;

 private:
  bool defaults_to_point_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace assay::syntax
