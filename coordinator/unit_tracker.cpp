#include "coordinator/unit_tracker.h"

#include <algorithm>

namespace assay::coordinator {
namespace {

/// Returns the last entry whose key is at most `unit`, or the first entry if there is none.
template <class Map>
auto at_or_before(Map& map, std::uint64_t unit) {
  const auto after = map.upper_bound(unit);
  return after == map.begin() ? after : std::prev(after);
}

/// Units that have lost a worker are leased again in smaller batches, to find the unit that causes the crash.
/// The first split is coarse, because killing an MPI job counts as a failure for every outstanding lease.
std::uint64_t max_batch_size_for(const PendingUnits& pending) {
  if (pending.failure_count == 0) return UINT64_MAX;
  return pending.units.count / (pending.failure_count == 1 ? 16 : 256) + 1;
}

}  // namespace

UnitTracker::UnitTracker(std::uint64_t position) : position_(position) {
  reopen({{position, UINT64_MAX - position}});
}

PendingUnits UnitTracker::first_open() const {
  auto [pending, max_batch_size] = open_.begin()->second;
  pending.units.count = std::min(pending.units.count, max_batch_size);
  return pending;
}

void UnitTracker::remove_open(UnitRange units) {
  for (auto entry = at_or_before(open_, units.first); entry != open_.end() && entry->first < units.end();) {
    const OpenRange range = entry->second;
    const UnitRange& all = range.pending.units;
    if (all.end() <= units.first) {
      ++entry;
      continue;
    }
    entry = open_.erase(entry);
    const auto keep = [&](std::uint64_t first, std::uint64_t end) {
      if (first < end) open_.emplace(first, range).first->second.pending.units = {first, end - first};
    };
    keep(all.first, units.first);
    keep(units.end(), all.end());
  }
}

std::vector<UnitRange> UnitTracker::unfinished_parts(UnitRange units) const {
  std::vector<UnitRange> parts;
  std::uint64_t from = std::max(units.first, position_);
  for (auto entry = at_or_before(buffered_results_, from);
       entry != buffered_results_.end() && entry->first < units.end(); ++entry) {
    if (entry->first > from) parts.push_back({from, entry->first - from});
    from = std::max(from, entry->second.batch.units.end());
  }
  if (from < units.end()) parts.push_back({from, units.end() - from});
  return parts;
}

void UnitTracker::reopen(const PendingUnits& pending) {
  remove_open(pending.units);
  for (const UnitRange part : unfinished_parts(pending.units))
    open_[part.first] = {{part, pending.failure_count, pending.expiry_count}, max_batch_size_for(pending)};
}

bool UnitTracker::add_result(const proto::LeaseResult& result) {
  const UnitRange units = result.batch.units;
  const std::vector<UnitRange> fresh = unfinished_parts(units);
  if (fresh.empty() || fresh.front().count != units.count) return false;
  remove_open(units);
  buffered_results_.emplace(units.first, result);
  return true;
}

std::optional<proto::LeaseResult> UnitTracker::pop_in_order() {
  auto next = buffered_results_.extract(position_);
  if (!next) return std::nullopt;
  position_ = next.mapped().batch.units.end();
  return std::move(next.mapped());
}

std::vector<PendingUnits> UnitTracker::failed_units() const {
  std::vector<PendingUnits> failed;
  for (const auto& [first, range] : open_) {
    if (range.pending.failure_count > 0) failed.push_back(range.pending);
  }
  return failed;
}

}  // namespace assay::coordinator
