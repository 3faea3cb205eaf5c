#include "kernel/testgen/harness.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::testgen {
namespace {

using Event = Anatomy::Event;

constexpr std::uint32_t longest_wait = 100'000;  // The limit for an event with no deadline.

class Player {
 public:
  Player(const Anatomy& anatomy, const Anatomy::Scenario& scenario, std::uint64_t seed)
      : model_(anatomy.model), scenario_(scenario), bench_(model_) {
    bench_.reset(seed);
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      if (model_.variables[i].role == ir::Role::Input) inputs_[ir::VarId{i}] = model_.variables[i].initial;
    }
  }

  /// Returns a description of the failure, or an empty string.
  std::string play() {
    const ir::Block start = reach::call_of(model_.script->start) + scenario_.history.start;
    const ir::Block step = scenario_.history.advance + reach::call_of(model_.script->step);
    for (std::uint32_t tick = 0; next_ < scenario_.events.size(); ++tick) {
      if (tick > 0) send(tick);
      reach::Settings given(inputs_.begin(), inputs_.end());
      const std::optional<sim::RunError> fault = bench_.run(tick == 0 ? start : step, given);
      std::ranges::copy(bench_.drawn(), std::back_inserter(given));
      run.push_back(std::move(given));
      if (fault) return fmt::format("the model faults in tick {}: {}", tick, fault->what());
      listen(tick);
      if (next_ == scenario_.events.size()) break;
      const Event& awaited = scenario_.events[next_];
      const double deadline =
          over_at_ + std::min(awaited.window.latest, awaited.window.earliest + longest_wait);
      if (tick >= deadline && streak_ == 0) {
        run.resize(awaited.window.latest == ir::infinity ? over_at_ + 1 : run.size());
        return fmt::format("{}: `{}{}{}` is awaited from tick {} on, and is missed in tick {}",
                           locate(awaited.span), awaited.span.text(), awaited.timing.empty() ? "" : " ",
                           awaited.timing, over_at_ + awaited.window.earliest, tick);
      }
    }
    return {};
  }

  reach::Run run;

 private:
  /// Messages that the chart allows at the same time are sent in the same tick.
  void send(std::uint32_t tick) {
    for (std::size_t i = next_; i < scenario_.events.size() && scenario_.events[i].from == "environment";
         ++i) {
      if (scenario_.events[i].window.earliest > (i == next_ ? tick - over_at_ : 0)) return;
      for (const auto& [input, value] : scenario_.events[i].stimulus) inputs_[input] = value;
    }
  }

  void listen(std::uint32_t tick) {
    for (; next_ < scenario_.events.size(); ++next_) {
      const Event& event = scenario_.events[next_];
      const bool is_due = tick - over_at_ >= event.window.earliest;
      streak_ = is_due && bench_.holds(event.holds) ? streak_ + 1 : 0;
      if (streak_ <= event.lasts) return;
      over_at_ = tick;
      streak_ = 0;
    }
  }

  const ir::Model& model_;
  const Anatomy::Scenario& scenario_;
  reach::Bench bench_;
  std::map<ir::VarId, ir::Value> inputs_;
  std::size_t next_ = 0;
  std::uint32_t over_at_ = 0;  // The tick in which the previous event ended.
  std::uint32_t streak_ = 0;
};

}  // namespace

Performance play(const Rig& rig, const Anatomy::Scenario& scenario, std::uint64_t seed) {
  Player player(rig.anatomy(), scenario, seed);
  std::string trouble = player.play();
  Case test = rig.record(player.run);
  test.name = scenario.name;
  return {std::move(test), std::move(trouble)};
}

}  // namespace assay::testgen
