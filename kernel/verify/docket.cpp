#include "kernel/verify/docket.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/base/checksum.h"

namespace assay::verify {
namespace {

constexpr std::uint64_t pieces_of_a_split = 4;

/// In a merge, the result with the higher priority wins. A witness decides the query either way, so "holds"
/// with a witness is above "holds" without one.
int rank_of(const Outcome& outcome) {
  if (outcome.hitch == Hitch::Error) return 7;
  if (outcome.witness && outcome.verdict == Verdict::Violated) return 6;
  if (outcome.hitch == Hitch::Fault) return 5;
  if (outcome.is_pending()) return 4;
  if (outcome.limit != Limit::None) return 3;
  if (outcome.witness) return 2;
  return outcome.hitch == Hitch::Vacuous ? 0 : 1;
}

}  // namespace

Outcome merge(const Outcome& a, const Outcome& b) {
  const logic::Coverage& x = a.coverage;
  const logic::Coverage& y = b.coverage;
  const bool are_both_open = a.limit != Limit::None && b.limit != Limit::None;
  const bool is_shorter = a.witness && b.witness && b.witness->steps.size() < a.witness->steps.size();
  const bool b_speaks = rank_of(b) > rank_of(a) || (rank_of(b) == rank_of(a) && is_shorter);
  const logic::Coverage coverage{x.initial_states + y.initial_states, x.states + y.states,
                                 x.transitions + y.transitions,
                                 are_both_open ? std::min(x.depth, y.depth) : (b_speaks ? y : x).depth};
  Outcome all = b_speaks ? b : a;
  all.coverage = coverage;
  all.seconds = a.seconds + b.seconds;
  all.parts = a.parts + b.parts;
  if (all.engine == Engine::Simulation && all.remark.empty()) all.remark = b.remark;
  all.rests_on_reals = a.rests_on_reals || b.rests_on_reals;
  if (a.hitch != Hitch::Vacuous && b.hitch != Hitch::Vacuous && a.is_triggered != b.is_triggered)
    all.is_triggered = a.is_triggered == true || b.is_triggered == true ? std::optional(true) : std::nullopt;
  all.has_deadlock = a.has_deadlock || b.has_deadlock;
  return all;
}

TaskId Docket::add(TaskEntry task) {
  const auto [entry, is_new] = ids_.try_emplace(digest(task.essence), tasks_.size());
  if (is_new) {
    digests_.push_back(entry->first);
    tasks_.push_back(std::move(task));
  }
  return entry->second;
}

Outcome Docket::ask(const Leaf& leaf, const std::string& label) {
  const auto& [roots, first_run, run_count] = leaf.part;
  const Key key = digest(fmt::format("{} [{}] {}/{} {}+{}", digests_[leaf.task], fmt::join(roots.values, ","),
                                     roots.share, roots.shares, first_run, run_count));
  if (places_.try_emplace(key, orders_.size()).second) {
    const std::string piece =
        roots.shares > 1 ? fmt::format("share {} of {}", roots.share + 1, roots.shares) : "";
    orders_.push_back({key, leaf, label + (label.empty() || piece.empty() ? "" : ", ") + piece});
  }
  const auto known = outcomes_.find(key);
  if (known == outcomes_.end()) return {.limit = Limit::Cancelled};
  if (!known->second.is_splittable) return known->second;
  Outcome all{.hitch = Hitch::Vacuous, .seconds = known->second.seconds, .parts = 0};
  for (std::uint64_t i = 0; i < pieces_of_a_split; ++i) {
    Leaf piece = leaf;
    piece.part.roots.share += i * roots.shares;
    piece.part.roots.shares *= pieces_of_a_split;
    all = merge(all, ask(piece, label));
  }
  return all;
}

bool Docket::is_done(const Key& key) const {
  const auto known = outcomes_.find(key);
  return known != outcomes_.end() && !known->second.is_pending();
}

void Docket::file(const Key& key, Outcome outcome) {
  if (!outcome.is_pending() || !is_done(key)) outcomes_.insert_or_assign(key, std::move(outcome));
}

void Docket::reopen() {
  orders_.clear();
  places_.clear();
  std::erase_if(outcomes_, [](const auto& entry) {
    return entry.second.is_over_budget() && !entry.second.is_splittable;
  });
}

}  // namespace assay::verify
