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
struct Claim {
  UnitRange units;
  std::uint32_t strikes = 0;  ///< How many times a worker was lost while it held them.
  std::uint32_t delays = 0;   ///< How many times a lease of them expired.
};

/// Each unit of the stream is in one of four states: open, leased, buffered (done, but an earlier unit is
/// not), or merged.
class Ledger {
 public:
  explicit Ledger(std::uint64_t position);

  /// Returns the open range with the lowest numbers. Units that have failed are returned in small pieces, to
  /// isolate a unit that crashes its worker.
  Claim first_open() const;
  void lease(UnitRange units) { close(units); }
  /// Opens again those of the units that are not done.
  void give_back(const Claim& claim);

  /// Buffers a result. Returns false if any of its units is already done, because a result cannot be split.
  bool file(const proto::Result& result);
  /// Removes and returns the next result in unit order, if it has arrived.
  std::optional<proto::Result> pop();

  const std::map<std::uint64_t, proto::Result>& waiting() const { return waiting_; }
  std::vector<Claim> suspects() const;

 private:
  struct Opening {
    Claim claim;
    std::uint64_t piece;
  };

  void close(UnitRange units);
  std::vector<UnitRange> not_done(UnitRange units) const;

  std::uint64_t position_;
  std::map<std::uint64_t, Opening> open_;  // This map and the next are keyed by the first unit.
  std::map<std::uint64_t, proto::Result> waiting_;
};

}  // namespace assay::coordinator
