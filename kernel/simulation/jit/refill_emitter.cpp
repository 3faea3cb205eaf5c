#include "kernel/simulation/jit/refill_emitter.h"

#include <algorithm>

#include "kernel/simulation/jit/refill_area.h"
#include "kernel/simulation/philox.h"
#include "kernel/simulation/simulator.h"

namespace assay::jit {

using ir::Type;

namespace {

/// Computes the initial state of the random generator for each queued run that has none yet.
void emit_seeding(const FunctionBuilder& builder, std::size_t area) {
  constexpr unsigned runs_at_once = 16;
  const auto load_long = [&](std::size_t offset, unsigned count, SimdVector more_bytes) {
    return reals_as_longs(builder.load_elements(count, {area + offset, Storage::Real}, more_bytes));
  };
  MutableVector first(builder.load_scalar({area + offsetof(RefillArea, first_unseeded)}));
  const SimdVector end = builder.load_scalar({area + offsetof(RefillArea, end)});
  builder.while_any(
      [&] { return first.get() < end; },
      [&](SimdVector) {
        const SimdVector seed =
            repeat(reals_as_longs(builder.load_scalar({area + offsetof(RefillArea, seed), Storage::Real})),
                   runs_at_once);
        const SimdVector runs = load_long(offsetof(RefillArea, runs), runs_at_once, first.get() * 8);
        std::array<SimdVector, 4> words = simulation::philox(seed, runs, runs & 0);
        for (SimdVector& word : words) word = as_word(word);
        // As in RandomStream, the all-zero state is replaced.
        words[0] = select((words[0] || words[1] || words[2] || words[3]) == 0, 1, words[0]);
        for (std::size_t i = 0; i < words.size(); ++i)
          builder.store_elements(area + offsetof(RefillArea, streams) + i * sizeof(RefillArea::streams[0]),
                                 words.at(i), first.get() * 4);
        first.set(first.get() + runs_at_once);
      });
  builder.store_elements(area + offsetof(RefillArea, first_unseeded), end, 0);
}

}  // namespace

void emit_taking_of_runs(const FunctionBuilder& builder, const FrameLayout& frame,
                         InstructionSet instructions) {
  const std::size_t area = frame.refill_area();
  emit_seeding(builder, area);
  const SimdVector taking = builder.load_lane_set(area + offsetof(RefillArea, taking_lanes));
  const auto set = [&](std::size_t offset, SimdVector value) {
    builder.store({offset}, select(taking, value, builder.load(Type::Int, {offset})));
  };
  // AVX2 can permute eight words, so eight lanes are served at a time.
  const unsigned group_size = std::min(builder.width(), 8U);
  SimdVector next = builder.load_scalar({area + offsetof(RefillArea, next)});
  std::vector<SimdVector> places;
  std::array<std::vector<SimdVector>, 4> words;
  for (const SimdVector group : split_evenly(taking, builder.width() / group_size)) {
    const SimdVector ranks = count_lanes_below(group);
    places.push_back(ranks + repeat(next, group_size));
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::size_t queue = area + offsetof(RefillArea, streams) + i * sizeof(RefillArea::streams[0]);
      words.at(i).push_back(
          permute(builder.load_elements(group_size, {queue}, next * 4), ranks, instructions));
    }
    next = next + as_word(builder.count(group));
  }
  for (std::size_t i = 0; i < words.size(); ++i) set(frame.stream(i), concatenate(words.at(i)));
  set(frame.place_in_queue(), concatenate(places));
  set(frame.next_stop(), builder.broadcast(builder.load_scalar({area + offsetof(RefillArea, first_stop)})));
}

void emit_counting_of_runs(const FunctionBuilder& builder, const ir::Program& program,
                           const FrameLayout& frame, SimdVector decided) {
  const std::size_t area = frame.refill_area();
  SimdVector counted = decided && builder.load_lane_set(area + offsetof(RefillArea, countable_lanes));
  if (const std::optional<ir::VarId> fault = program.model.fault())
    counted = counted && !builder.load(Type::Bool, frame.slot_of(*fault));
  const auto has_verdict = [&](std::size_t monitor, simulation::RunVerdict verdict) {
    return builder.load(Type::Int, {frame.verdict(monitor)}) == static_cast<double>(verdict);
  };
  for (std::size_t i = 0; i < program.monitors.size(); ++i) {
    const SimdVector bit = bit_at(builder.load(Type::Int, {frame.verdict(i)}));
    counted = counted && (builder.load(Type::Int, {frame.countable_verdicts(i)}) & bit) != 0;
  }
  builder.store_lane_set(area + offsetof(RefillArea, counted_lanes), counted);
  builder.add_to(area + offsetof(RefillArea, counted_runs), builder.count(counted));
  for (std::size_t i = 0; i < program.monitors.size(); ++i) {
    builder.add_to(frame.monitor_counts(i) + offsetof(MonitorCounts, satisfied),
                   builder.count(counted && has_verdict(i, simulation::RunVerdict::Satisfied)));
    if (const std::optional<ir::VarId> triggered = program.monitors[i].triggered) {
      builder.add_to(frame.monitor_counts(i) + offsetof(MonitorCounts, triggered),
                     builder.count(counted && builder.load(Type::Bool, frame.slot_of(*triggered))));
    }
    const Slot sums{frame.step_sums(i), Storage::Real};
    const SimdVector steps = select(counted, builder.load(Type::Int, {frame.steps(i)}), 0);
    builder.store(sums, builder.load(Type::Real, sums) + to_real(steps));
  }
}

}  // namespace assay::jit
