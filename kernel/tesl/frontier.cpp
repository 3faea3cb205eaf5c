#include "kernel/tesl/frontier.h"

#include <algorithm>
#include <numeric>

#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

// Work is measured in expanded states, which weigh more where the frontier has several.
constexpr std::uint64_t most_work = 20'000'000;
constexpr std::uint64_t most_states = 3000;

}  // namespace

void Frontier::step(const Rules& rules, std::uint64_t memory) {
  std::set<std::string> next;
  Score best;
  std::uint64_t bytes = 0;
  const Stepper::Visit take = [&](const Stepper::Successor& successor) {
    if (!next.empty() && successor.score < best) return;
    if (next.empty() || successor.score != best) {
      next.clear();
      best = successor.score;
      is_certain_ = false;
    }
    if (next.emplace(successor.state).second) bytes += 2 * successor.state.size() + 200;
    if (bytes > memory) throw std::bad_alloc();
    is_certain_ = is_certain_ || !successor.is_doubtful;
  };
  for (const std::string& state : states_) stepper_.expand(state, rules, take, true);
  states_.assign(next.begin(), next.end());
}

/// Tries to remove halves, then quarters, and so on, as in delta debugging.
std::vector<std::size_t> minimal_subset(
    std::size_t count, const std::function<bool(const std::vector<std::size_t>&)>& has_effect) {
  std::vector<std::size_t> kept(count);
  std::iota(kept.begin(), kept.end(), 0);
  for (std::size_t span = std::max<std::size_t>(count / 2, 1); span > 0; span /= 2) {
    for (std::size_t first = 0; first < kept.size() && !stop_condition()();) {
      std::vector<std::size_t> fewer = kept;
      const auto begin = fewer.begin() + static_cast<std::ptrdiff_t>(first);
      fewer.erase(begin, begin + static_cast<std::ptrdiff_t>(std::min(span, kept.size() - first)));
      if (has_effect(fewer)) {
        kept = std::move(fewer);
      } else {
        first += span;
      }
    }
  }
  return kept;
}

bool Replayer::dies(const Recipe& recipe, const Instants& instants) {
  try {
    if (work_ > most_work) throw std::bad_alloc();
    Frontier frontier(std::make_shared<Model>(script_, recipe));
    work_ += recipe.constraints.size() + script_.clocks.size();
    instants([&](const Rules& rules) {
      work_ += frontier.size() > 1 ? 100 * frontier.size() : 1;
      if (work_ > most_work || frontier.size() > most_states) throw std::bad_alloc();
      frontier.step(rules, 64 << 20U);
      return frontier.size() > 0;
    });
    return frontier.size() == 0;
  } catch (const std::bad_alloc&) {
    has_given_up_ = true;
    return false;
  } catch (const Stopped&) {
    // It is already known that there is no run. Keep that result, and give up only on a better explanation.
    has_given_up_ = true;
    work_ = most_work + 1;
    return false;
  }
}

}  // namespace assay::tesl
