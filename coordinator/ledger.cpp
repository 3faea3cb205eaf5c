#include "coordinator/ledger.h"

#include <algorithm>

namespace assay::coordinator {
namespace {

/// Returns the last entry whose key is at most `unit`, or the first entry if there is none.
template <class Map>
auto at_or_before(Map& map, std::uint64_t unit) {
  const auto after = map.upper_bound(unit);
  return after == map.begin() ? after : std::prev(after);
}

/// The first split is coarse, because killing an MPI job counts as a failure for every outstanding lease.
std::uint64_t piece_size(const Claim& claim) {
  if (claim.strikes == 0) return UINT64_MAX;
  return claim.units.count / (claim.strikes == 1 ? 16 : 256) + 1;
}

}  // namespace

Ledger::Ledger(std::uint64_t position) : position_(position) {
  give_back({{position, UINT64_MAX - position}});
}

Claim Ledger::first_open() const {
  auto [claim, piece] = open_.begin()->second;
  claim.units.count = std::min(claim.units.count, piece);
  return claim;
}

void Ledger::close(UnitRange units) {
  for (auto entry = at_or_before(open_, units.first); entry != open_.end() && entry->first < units.end();) {
    const Opening opening = entry->second;
    const UnitRange& all = opening.claim.units;
    if (all.end() <= units.first) {
      ++entry;
      continue;
    }
    entry = open_.erase(entry);
    const auto keep = [&](std::uint64_t first, std::uint64_t end) {
      if (first < end) open_.emplace(first, opening).first->second.claim.units = {first, end - first};
    };
    keep(all.first, units.first);
    keep(units.end(), all.end());
  }
}

std::vector<UnitRange> Ledger::not_done(UnitRange units) const {
  std::vector<UnitRange> parts;
  std::uint64_t from = std::max(units.first, position_);
  for (auto entry = at_or_before(waiting_, from); entry != waiting_.end() && entry->first < units.end();
       ++entry) {
    if (entry->first > from) parts.push_back({from, entry->first - from});
    from = std::max(from, entry->second.batch.units.end());
  }
  if (from < units.end()) parts.push_back({from, units.end() - from});
  return parts;
}

void Ledger::give_back(const Claim& claim) {
  close(claim.units);
  for (const UnitRange part : not_done(claim.units))
    open_[part.first] = {{part, claim.strikes, claim.delays}, piece_size(claim)};
}

bool Ledger::file(const proto::Result& result) {
  const UnitRange units = result.batch.units;
  const std::vector<UnitRange> fresh = not_done(units);
  if (fresh.empty() || fresh.front().count != units.count) return false;
  close(units);
  waiting_.emplace(units.first, result);
  return true;
}

std::optional<proto::Result> Ledger::pop() {
  auto next = waiting_.extract(position_);
  if (!next) return std::nullopt;
  position_ = next.mapped().batch.units.end();
  return std::move(next.mapped());
}

std::vector<Claim> Ledger::suspects() const {
  std::vector<Claim> claims;
  for (const auto& [first, opening] : open_) {
    if (opening.claim.strikes > 0) claims.push_back(opening.claim);
  }
  return claims;
}

}  // namespace assay::coordinator
