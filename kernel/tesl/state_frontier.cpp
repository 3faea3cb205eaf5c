#include "kernel/tesl/state_frontier.h"

#include <algorithm>
#include <numeric>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

// Work is measured in expanded states, which weigh more where the frontier has several.
constexpr std::uint64_t max_work = 20'000'000;
constexpr std::uint64_t max_states = 3000;

}  // namespace

void StateFrontier::step(const InstantRules& rules, std::uint64_t memory) {
  std::set<std::string> next;
  PolicyScore best;
  std::uint64_t bytes = 0;
  const TeslSuccessorGenerator::Visit add_successor =
      [&](const TeslSuccessorGenerator::Successor& successor) {
        if (!next.empty() && successor.score < best) return;
        if (next.empty() || successor.score != best) {
          next.clear();
          best = successor.score;
          is_certain_ = false;
        }
        if (next.emplace(successor.state).second) bytes += 2 * successor.state.size() + 200;
        if (bytes > memory) throw std::bad_alloc();
        is_certain_ = is_certain_ || !successor.is_uncertain;
      };
  for (const std::string& state : states_) stepper_.expand(state, rules, add_successor, true);
  states_.assign(next.begin(), next.end());
}

/// Tries to remove halves, then quarters, and so on, as in delta debugging.
std::vector<std::size_t> minimal_subset(
    std::size_t count, const std::function<bool(const std::vector<std::size_t>&)>& has_effect) {
  std::vector<std::size_t> kept(count);
  std::iota(kept.begin(), kept.end(), 0);
  for (std::size_t chunk_size = std::max<std::size_t>(count / 2, 1); chunk_size > 0; chunk_size /= 2) {
    for (std::size_t first = 0; first < kept.size() && !stop_condition()();) {
      std::vector<std::size_t> fewer = kept;
      const auto begin = fewer.begin() + static_cast<std::ptrdiff_t>(first);
      fewer.erase(begin, begin + static_cast<std::ptrdiff_t>(std::min(chunk_size, kept.size() - first)));
      if (has_effect(fewer)) {
        kept = std::move(fewer);
      } else {
        first += chunk_size;
      }
    }
  }
  return kept;
}

bool BudgetedReplayer::proves_unsatisfiable(const ConstraintSet& constraint_set,
                                            const InstantSource& instants) {
  try {
    if (work_ > max_work) throw std::bad_alloc();
    StateFrontier frontier(std::make_shared<TeslModel>(script_, constraint_set));
    work_ += constraint_set.constraints.size() + script_.clocks.size();
    instants([&](const InstantRules& rules) {
      work_ += frontier.size() > 1 ? 100 * frontier.size() : 1;
      if (work_ > max_work || frontier.size() > max_states) throw std::bad_alloc();
      frontier.step(rules, 64 << 20U);
      return frontier.size() > 0;
    });
    return frontier.size() == 0;
  } catch (const std::bad_alloc&) {
    has_given_up_ = true;
    return false;
  } catch (const SolverStopped&) {
    // It is already known that there is no run. Keep that result, and give up only on a better explanation.
    has_given_up_ = true;
    work_ = max_work + 1;
    return false;
  }
}

}  // namespace assay::tesl
