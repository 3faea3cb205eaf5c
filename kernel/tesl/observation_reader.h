#pragma once

#include <istream>
#include <memory>
#include <set>

#include "kernel/tesl/script.h"

/// Reads the traces that the TESL monitor checks, from CSV or from a value change dump (VCD). VCD is the
/// waveform format of hardware simulators. For each *instant* (step), a trace says which clocks (events)
/// *tick*, and may give their numeric values, called *tags*. An InstantScenario holds these for one instant.
/// The *script* is the parsed TESL file.
namespace assay::tesl {

/// Reads the observed ticks and tags, one instant at a time. Its functions throw InputError.
class ObservationReader {
 public:
  /// Detects the format, and reads the header.
  static std::unique_ptr<ObservationReader> open(std::istream& text, const std::string& name,
                                                 const TeslScript& script);
  virtual ~ObservationReader() = default;

  /// Reads the next instant. Returns false at the end of the trace.
  virtual bool read(InstantScenario& instant) = 0;
  /// The line number of the instant that was read last.
  virtual std::uint64_t line() const = 0;

  std::set<ClockId> clocks_with_tags;        ///< The clocks whose tags the trace may give.
  std::set<ClockId> clocks_with_ticks;       ///< The clocks whose ticks the trace gives.
  std::vector<std::string> unmatched_names;  ///< Columns or signals that match no clock.
};

}  // namespace assay::tesl
