#pragma once

#include <functional>

#include "kernel/support/stopwatch.h"
#include "proto/messages.h"

/// Combines the reasons to stop work early: a time limit, a scheduled pause and signals.
namespace assay::campaign {

/// Work polls this to find out whether it must stop, and why.
struct InterruptionSource {
  std::optional<Seconds> time_limit;
  std::optional<Seconds> pause_at;  ///< A time since the Unix epoch.
  /// Any other cause, such as a signal. It is polled often.
  std::function<std::optional<proto::Interruption>()> external = [] { return std::nullopt; };
  Stopwatch since_start;

  std::optional<proto::Interruption> poll() const {
    if (time_limit && since_start.elapsed() > *time_limit) return proto::Interruption::Stop;
    if (pause_at && std::chrono::system_clock::now().time_since_epoch() > *pause_at)
      return proto::Interruption::Pause;
    return external();
  }
};

}  // namespace assay::campaign
