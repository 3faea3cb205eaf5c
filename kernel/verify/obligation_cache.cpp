#include "kernel/verify/obligation_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/support/checksum.h"

namespace assay::verify {
namespace {

/// A leaf that runs out of memory is split into this many, each with a share of its initial states.
constexpr std::uint64_t split_factor = 4;

/// In a merge, the result with the higher priority wins. A witness decides the query either way, so "holds"
/// with a witness is above "holds" without one.
int merge_priority(const VerificationResult& result) {
  if (result.unknown_reason == UnknownReason::Error) return 7;
  if (result.witness && result.verdict == VerificationVerdict::Violated) return 6;
  if (result.unknown_reason == UnknownReason::Fault) return 5;
  if (result.is_pending()) return 4;
  if (result.limit != SearchLimit::None) return 3;
  if (result.witness) return 2;
  return result.unknown_reason == UnknownReason::Vacuous ? 0 : 1;
}

}  // namespace

VerificationResult merge(const VerificationResult& a, const VerificationResult& b) {
  const logic::SearchStatistics& x = a.statistics;
  const logic::SearchStatistics& y = b.statistics;
  // If both searches stopped early, the union is covered only to the smaller of their depths.
  const bool are_both_open = a.limit != SearchLimit::None && b.limit != SearchLimit::None;
  const bool is_shorter = a.witness && b.witness && b.witness->steps.size() < a.witness->steps.size();
  const bool b_wins =
      merge_priority(b) > merge_priority(a) || (merge_priority(b) == merge_priority(a) && is_shorter);
  const logic::SearchStatistics statistics{
      x.initial_states + y.initial_states, x.states + y.states, x.transitions + y.transitions,
      are_both_open ? std::min(x.depth, y.depth) : (b_wins ? y : x).depth};
  VerificationResult all = b_wins ? b : a;
  all.statistics = statistics;
  all.seconds = a.seconds + b.seconds;
  all.parts = a.parts + b.parts;
  if (all.engine == EngineKind::Simulation && all.message.empty()) all.message = b.message;
  all.used_exact_reals = a.used_exact_reals || b.used_exact_reals;
  // The trigger is reachable in the union if it is reachable in either set.
  if (a.unknown_reason != UnknownReason::Vacuous && b.unknown_reason != UnknownReason::Vacuous &&
      a.is_triggered != b.is_triggered)
    all.is_triggered = a.is_triggered == true || b.is_triggered == true ? std::optional(true) : std::nullopt;
  all.has_deadlock = a.has_deadlock || b.has_deadlock;
  return all;
}

TaskId ObligationCache::add(TaskEntry task) {
  const auto [entry, is_new] = ids_.try_emplace(digest(task.identity), tasks_.size());
  if (is_new) {
    digests_.push_back(entry->first);
    tasks_.push_back(std::move(task));
  }
  return entry->second;
}

VerificationResult ObligationCache::request(const ProofLeaf& leaf, const std::string& label) {
  const auto& [initial_filter, first_run, run_count] = leaf.part;
  const LeafKey key = digest(
      fmt::format("{} [{}] {}/{} {}+{}", digests_[leaf.task], fmt::join(initial_filter.fixed_values, ","),
                  initial_filter.partition, initial_filter.partition_count, first_run, run_count));
  if (request_indices_.try_emplace(key, requests_.size()).second) {
    const std::string piece =
        initial_filter.partition_count > 1
            ? fmt::format("share {} of {}", initial_filter.partition + 1, initial_filter.partition_count)
            : "";
    requests_.push_back({key, leaf, label + (label.empty() || piece.empty() ? "" : ", ") + piece});
  }
  const auto known = results_.find(key);
  if (known == results_.end()) return {.limit = SearchLimit::Cancelled};
  if (!known->second.is_splittable) return known->second;
  // The leaf has been split. A vacuous result has the lowest priority, so it is the neutral start of a merge.
  VerificationResult all{
      .unknown_reason = UnknownReason::Vacuous, .seconds = known->second.seconds, .parts = 0};
  for (std::uint64_t i = 0; i < split_factor; ++i) {
    ProofLeaf piece = leaf;
    piece.part.initial_filter.partition += i * initial_filter.partition_count;
    piece.part.initial_filter.partition_count *= split_factor;
    all = merge(all, request(piece, label));
  }
  return all;
}

bool ObligationCache::is_done(const LeafKey& key) const {
  const auto known = results_.find(key);
  return known != results_.end() && !known->second.is_pending();
}

void ObligationCache::store(const LeafKey& key, VerificationResult result) {
  if (!result.is_pending() || !is_done(key)) results_.insert_or_assign(key, std::move(result));
}

void ObligationCache::reopen() {
  requests_.clear();
  request_indices_.clear();
  std::erase_if(results_, [](const auto& entry) {
    return entry.second.is_over_budget() && !entry.second.is_splittable;
  });
}

}  // namespace assay::verify
