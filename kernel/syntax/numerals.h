#pragma once

#include <optional>

#include "kernel/syntax/csv.h"

namespace assay::syntax {

/// Reads the numbers of one file, which may have decimal points or commas, and digits in groups of three.
/// Most numbers make sense in only one way. They settle what those like "1,234" mean.
class Numerals {
 public:
  /// Where a file has no number that settles it, "1.234" is taken as a fraction if `presumes_point`.
  explicit Numerals(bool presumes_point) : presumes_point_(presumes_point) {}

  void learn_from(const Cell& cell);
  /// Nothing if it is no finite number. Throws InputError if it could be either of two.
  std::optional<double> read(const Cell& cell) const;

 private:
  bool presumes_point_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace assay::syntax
