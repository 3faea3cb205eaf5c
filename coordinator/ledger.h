#pragma once

#include <map>
#include <optional>
#include <vector>

#include "proto/messages.h"

namespace assay::coordinator {

using proto::UnitRange;

/// Units, and what has befallen them.
struct Claim {
  UnitRange units;
  std::uint32_t strikes = 0;  ///< How often a worker was lost while it had them.
  std::uint32_t delays = 0;   ///< How often they were overdue.
};

/// The books of one strand. Each unit is open, leased, done but waiting behind a gap, or absorbed.
class Ledger {
 public:
  explicit Ledger(std::uint64_t position);

  /// The lowest open units. Those with strikes come in small pieces, to close in on a unit that kills.
  Claim first_open() const;
  void lease(UnitRange units) { close(units); }
  /// Opens those of the units that are not done.
  void give_back(const Claim& claim);

  /// Refuses a result if any of its units is done: a tally cannot be taken apart.
  bool file(const proto::Result& result);
  /// The result that comes next in order, if it is in.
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
  std::map<std::uint64_t, Opening> open_;  // Both by first unit.
  std::map<std::uint64_t, proto::Result> waiting_;
};

}  // namespace assay::coordinator
