#pragma once

#include <optional>

#include "kernel/syntax/csv.h"

/// Parses numbers as spreadsheets write them in different locales: with a decimal point or a decimal comma,
/// and possibly with thousands separators.
namespace assay::syntax {

/// Parses the numbers of one file. Most numbers have only one valid reading. `learn_from` uses those to infer
/// the file's decimal mark, which then resolves ambiguous numbers such as "1,234".
class Numerals {
 public:
  /// With `defaults_to_point`, "1.234" is read as a fraction if no other number shows the decimal mark.
  explicit Numerals(bool presumes_point) : presumes_point_(presumes_point) {}

  void learn_from(const Cell& cell);
  /// Returns nothing if the cell is not a finite number. Throws InputError if it is still ambiguous.
  std::optional<double> read(const Cell& cell) const;

 private:
  bool presumes_point_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace assay::syntax
