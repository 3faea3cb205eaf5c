#pragma once

#include <string_view>

#include "kernel/support/diagnostic.h"

/// The channel through which campaign/ sends messages to its caller. The library itself never prints.
namespace assay::campaign {

/// Receives the notes and warnings for the user, which are neither results nor errors.
class MessageSink {
 public:
  virtual ~MessageSink() = default;

  virtual void note(std::string_view message) = 0;
  virtual void warn(std::string_view message) = 0;
  /// Receives a warning or a note about a place in an input file.
  virtual void report(const Diagnostic& diagnostic) = 0;
};

}  // namespace assay::campaign
