#include "kernel/requirements/reachability/exhaustive_search.h"

#include <algorithm>
#include <deque>

#include "kernel/ir/effects.h"

namespace assay::reachability {
namespace {

/// Enumerates all outcomes of the draws in a step, like an odometer. The number of digits varies, because
/// earlier draws decide which later ones are made.
class DrawEnumerator {
 public:
  ir::Value choose(ir::DrawDistribution distribution, ir::Value parameter) {
    if (next_ == digits_.size()) {
      const bool is_bernoulli = distribution == ir::DrawDistribution::Bernoulli;
      const ir::Value last = is_bernoulli ? static_cast<ir::Value>(parameter > 0) : parameter - 1;
      digits_.push_back({is_bernoulli && parameter >= 1 ? 1.0 : 0.0, last});
    }
    return digits_[next_++].value;
  }

  bool advance() {
    next_ = 0;
    while (!digits_.empty() && digits_.back().value >= digits_.back().last) digits_.pop_back();
    if (!digits_.empty()) ++digits_.back().value;
    return !digits_.empty();
  }

 private:
  struct DrawDigit {
    ir::Value value, last;
  };

  std::vector<DrawDigit> digits_;
  std::size_t next_ = 0;
};

}  // namespace

bool exhaustive_search(const InstrumentedModel& instrumented, double operations, FaultLog& faults,
                       const std::function<void(ir::SiteId, ir::StateView, std::uint32_t)>& on_probe) {
  const ir::Model& model = instrumented.model;
  const ir::Block start = call_of(model.script->start);
  const ir::Block step = call_of(model.script->step);
  const Footprint footprint(instrumented, start + step);
  if (std::ranges::any_of(footprint.draws,
                          [&](const ir::Draw& draw) { return model[draw.variable].type == ir::Type::Real; }))
    return false;
  const std::vector<ir::VarId> carried = carried_variables(model, start, step, {});
  const double cost = cost_of(model, step) + 10 * static_cast<double>(carried.size());

  ir::State state = model.initial_state();
  std::uint32_t steps = 0;
  DrawEnumerator enumerator;
  simulation::StatementExecutor executor(model, state);
  executor.set_draw_chooser([&](ir::DrawDistribution distribution, ir::Value parameter) {
    return enumerator.choose(distribution, parameter);
  });
  executor.set_probe_callback([&](ir::SiteId site) { on_probe(site, state, steps); });

  std::set<std::vector<ir::Value>> seen;
  const auto pack = [&] {
    std::vector<ir::Value> packed(carried.size());
    std::ranges::transform(carried, packed.begin(), [&](ir::VarId id) { return state[index(id)]; });
    return packed;
  };
  const std::vector<ir::Value> initial = pack();
  const ir::State untouched = state;
  for (std::deque queue{std::pair(&initial, 0U)}; !queue.empty(); queue.pop_front()) {
    const auto& [from, number] = queue.front();
    steps = number;
    do {
      operations -= cost * (1 + executor.take_loop_iterations());
      if (operations < 0) return false;
      if (steps == 0) std::ranges::copy(untouched, state.begin());
      for (std::size_t i = 0; i < carried.size(); ++i) state[index(carried[i])] = (*from)[i];
      try {
        executor.execute(steps == 0 ? start : step, {});
      } catch (const simulation::RunError& error) {
        faults.add({error, steps});
        continue;  // A fault has no successors.
      }
      if (const auto [entry, is_new] = seen.insert(pack()); is_new) queue.emplace_back(&*entry, steps + 1);
    } while (enumerator.advance());
  }
  return true;
}

}  // namespace assay::reachability
