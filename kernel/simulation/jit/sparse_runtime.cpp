#include "kernel/simulation/jit/sparse_runtime.h"

#include <bit>
#include <cmath>
#include <utility>

#include "kernel/simulation/jit/lane_sum_trees.h"

namespace assay::jit {
namespace {

/// Its arrays have one more entry than there are lanes. That entry holds the weights of the initial state,
/// which are copied to each lane that starts a run.
class SparseRuntime final : public KernelRuntime {
 public:
  SparseRuntime(std::shared_ptr<const OptionRoutines> routines, const ir::Program& program, LaneFrame& frame)
      : routines_(std::move(routines)),
        program_(program),
        frame_(frame),
        layout_{frame.layout().runtime()},
        width_(frame.layout().width()),
        actions_(program.model.commands().choice_actions),
        options_(actions_.size()),
        trees_(width_ + 1, static_cast<LaneSumTrees::Leaf>(std::bit_ceil(options_))),
        weights_((width_ + 1) * options_),
        options_by_leaf_(std::bit_ceil(options_), no_option),
        changes_(max_buffered_changes + options_ + 1) {
    const simulation::SumTree shape(options_);
    for (std::uint32_t i = 0; i < options_; ++i) options_by_leaf_[leaves_.emplace_back(shape.leaf_of(i))] = i;
    *frame.at<RuntimeEntry>(layout_.choose()) = RuntimeEntry::of<&SparseRuntime::choose>(this);
    *frame.at<RuntimeEntry>(layout_.take()) = RuntimeEntry::of<&SparseRuntime::take>(this);
    start_in(0, program.model.initial_state());
    copy(0, width_);
  }

  void start_in_initial_state(LaneSet lanes) override {
    for (; lanes != 0; lanes &= lanes - 1) copy(width_, lowest_lane(lanes));
    write_totals_to_frame();
  }

  void start_in(unsigned lane, ir::StateView state) override {
    for (std::uint32_t i = 0; i < program_.state_size; ++i) frame_.set(ir::VarId{i}, lane, state[i]);
    apply_changes(weigh(routines_->weighers(), lane, 0));
    write_totals_to_frame();
  }

 private:
  static constexpr std::size_t max_buffered_changes = 256;
  static constexpr std::uint32_t no_option = UINT32_MAX;

  struct WeightChange {
    std::uint32_t lane, option;
    double weight;
  };

  void copy(std::size_t from, std::size_t to) {
    trees_.copy(from, to);
    std::copy_n(&weights_[from * options_], options_, &weights_[to * options_]);
    enabled_.at(to) = enabled_.at(from);
    changing_.at(to) = changing_.at(from);
  }

  LaneSet choose(LaneSet lanes) noexcept {
    trees_.select_by_weight({frame_.at<double>(layout_.point().offset), width_},
                            std::span(chosen_).first(width_));
    auto* actions = frame_.at<std::uint32_t>(layout_.action().offset);
    LaneSet needs_fallback = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = lowest_lane(lanes);
      const std::uint32_t option = chosen_[lane] = options_by_leaf_[chosen_[lane]];
      if (option == no_option || weights_[lane * options_ + option] == 0) {
        needs_fallback |= 1U << lane;
      } else {
        actions[lane] = actions_[option];
      }
    }
    return needs_fallback;
  }

  LaneSet take(LaneSet lanes) noexcept {
    auto* const frame = frame_.at<std::byte>(0);
    LaneSet needs_fallback = 0;
    std::size_t count = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = lowest_lane(lanes);
      const OptionRoutines::Option& option = (*routines_)[chosen_[lane]];
      needs_fallback |= static_cast<LaneSet>(option.take(frame, lane) != 0) << lane;
      count = weigh(option.affected, lane, count);
      if (count > max_buffered_changes) apply_changes(std::exchange(count, 0));
    }
    apply_changes(count);
    write_totals_to_frame();
    return needs_fallback;
  }

  /// Computes the weights of these options, and appends those that have changed to the first `count` entries
  /// of `changes_`. Returns the new count. It uses no branch, because whether a weight changes is
  /// unpredictable.
  std::size_t weigh(std::span<const OptionRoutines::Weigher> weighers, unsigned lane, std::size_t count) {
    auto* const frame = frame_.at<std::byte>(0);
    const double* const old_weights = &weights_[lane * options_];
    WeightChange* const changes = changes_.data();
    for (const auto& [routine, option] : weighers) {
      const std::uint64_t bits = routine(frame, lane);
      changes[count] = {lane, option, std::bit_cast<double>(bits)};
      count += static_cast<std::size_t>(bits != std::bit_cast<std::uint64_t>(old_weights[option]));
    }
    return count;
  }

  void apply_changes(std::size_t count) {
    for (const auto& [lane, option, weight] : std::span(changes_).first(count)) {
      const double old_weight = std::exchange(weights_[lane * options_ + option], weight);
      enabled_[lane] += static_cast<int>(weight != 0) - static_cast<int>(old_weight != 0);
      changing_[lane] += static_cast<int>(weight > 0) - static_cast<int>(old_weight > 0);
      trees_.set(lane, leaves_[option], std::abs(weight));
    }
  }

  void write_totals_to_frame() {
    for (unsigned lane = 0; lane < width_; ++lane)
      frame_.at<double>(layout_.total_weight().offset)[lane] = trees_.total(lane);
    std::copy_n(enabled_.begin(), max_width, frame_.at<std::int32_t>(layout_.enabled_options().offset));
    std::copy_n(changing_.begin(), max_width, frame_.at<std::int32_t>(layout_.changing_options().offset));
  }

  std::shared_ptr<const OptionRoutines> routines_;
  const ir::Program& program_;
  LaneFrame& frame_;
  SparseLayout layout_;
  unsigned width_;
  const std::vector<ir::ActionId>& actions_;  // Indexed by option, as is `leaves_`.
  std::size_t options_;
  std::vector<LaneSumTrees::Leaf> leaves_;
  LaneSumTrees trees_;
  std::vector<double> weights_;  // By lane and option, as the routines return them.
  std::array<std::int32_t, max_width + 1> enabled_{}, changing_{};
  std::vector<std::uint32_t> options_by_leaf_;
  std::array<std::uint32_t, max_width> chosen_{};
  std::vector<WeightChange> changes_;
};

}  // namespace

std::unique_ptr<KernelRuntime> make_sparse_runtime(std::shared_ptr<const OptionRoutines> routines,
                                                   const ir::Program& program, LaneFrame& frame) {
  return std::make_unique<SparseRuntime>(std::move(routines), program, frame);
}

}  // namespace assay::jit
