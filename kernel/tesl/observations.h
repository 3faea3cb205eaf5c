#pragma once

#include <istream>
#include <memory>
#include <set>

#include "kernel/tesl/script.h"

namespace assay::tesl {

/// Reads what was seen of a run, an instant at a time, from CSV or from a value change dump. All of it throws
/// InputError.
class ObservationReader {
 public:
  /// Reads the header.
  static std::unique_ptr<ObservationReader> open(std::istream& text, const std::string& name,
                                                 const Script& script);
  virtual ~ObservationReader() = default;

  /// Returns false at the end.
  virtual bool read(Scenario& instant) = 0;
  /// That of the instant last read.
  virtual std::uint64_t line() const = 0;

  std::set<Clock> dated;               ///< Their tags may be seen.
  std::set<Clock> seen;                ///< Their ticks are.
  std::vector<std::string> strangers;  ///< Columns or signals that are no clocks.
};

}  // namespace assay::tesl
