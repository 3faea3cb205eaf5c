#pragma once

#include <map>
#include <optional>
#include <vector>

#include "proto/messages.h"

/// Tracks which units of a work stream still need a worker, and puts results back into unit order (a reorder
/// buffer). Leases and their deadlines are in lease_manager.h.
namespace assay::coordinator {

using proto::UnitRange;

/// Units that have no result yet, and the history of their earlier leases.
struct PendingUnits {
  UnitRange units;
  std::uint32_t failure_count = 0;  ///< How many times a worker was lost while it held them.
  std::uint32_t expiry_count = 0;   ///< How many times a lease of them expired.
};

/// Each unit of the stream is in one of four states: open (it needs a worker), leased, buffered (done, but an
/// earlier unit is not), or merged.
class UnitTracker {
 public:
  explicit UnitTracker(std::uint64_t position);

  /// Returns the open range with the lowest numbers. Units that have failed are returned in small pieces, to
  /// isolate a unit that crashes its worker.
  PendingUnits first_open() const;
  void mark_leased(UnitRange units) { remove_open(units); }
  /// Opens again those of the units that are not done.
  void reopen(const PendingUnits& pending);

  /// Buffers a result. Returns false if any of its units is already done, because a result cannot be split.
  bool add_result(const proto::LeaseResult& result);
  /// Removes and returns the next result in unit order, if it has arrived.
  std::optional<proto::LeaseResult> pop_in_order();

  const std::map<std::uint64_t, proto::LeaseResult>& buffered_results() const { return buffered_results_; }
  std::vector<PendingUnits> failed_units() const;

 private:
  struct OpenRange {
    PendingUnits pending;
    std::uint64_t max_batch_size;
  };

  void remove_open(UnitRange units);
  std::vector<UnitRange> unfinished_parts(UnitRange units) const;

  std::uint64_t position_;
  std::map<std::uint64_t, OpenRange> open_;  // This map and the next are keyed by the first unit.
  std::map<std::uint64_t, proto::LeaseResult> buffered_results_;
};

}  // namespace assay::coordinator
