#pragma once

#include <string_view>

#include "kernel/support/diagnostic.h"

namespace assay::campaign {

/// Receives what the library has to tell a user beside its results and errors. The library itself never
/// prints.
class MessageSink {
 public:
  virtual ~MessageSink() = default;

  virtual void note(std::string_view message) = 0;
  virtual void warn(std::string_view message) = 0;
  /// A warning or a note about a place in an input.
  virtual void report(const Diagnostic& diagnostic) = 0;
};

}  // namespace assay::campaign
