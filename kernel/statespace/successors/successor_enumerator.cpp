#include "kernel/statespace/successors/successor_enumerator.h"

#include <algorithm>
#include <utility>

namespace assay::statespace {
namespace {

constexpr std::size_t rows_per_slot = 2;

}  // namespace

SuccessorEnumerator::SuccessorEnumerator(const NextStateGenerator& generator)
    : generator_(generator),
      frame_(generator.layout_.size() / sizeof(LaneRow)),
      initial_frame_(slot_of(generator.prepared_.choice_vector.length)),
      unpacked_(generator.state_packing().size()),
      packed_(generator.state_packing().size() + generator.letter_packing().size()),
      successor_(packed_.size()),
      length_slot_(slot_of(generator.prepared_.choice_vector.length)),
      arities_slot_(slot_of(generator.prepared_.choice_vector.arities.first)),
      choices_slot_(slot_of(generator.prepared_.choice_vector.choices.first)) {
  for (ir::VarId id{0}; id < generator.prepared_.choice_vector.length;
       id = static_cast<ir::VarId>(index(id) + 1))
    fill(initial_frame_, id, generator.model()[id].initial);
  std::ranges::copy(initial_frame_, frame_.begin());
}

void SuccessorEnumerator::fill(std::vector<AlignedLaneRow>& frame, ir::VarId variable,
                               ir::Value value) const {
  const bool is_real = generator_.model()[variable].type == ir::Type::Real;
  const auto bits = is_real ? std::bit_cast<std::uint64_t>(value)
                            : static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
  AlignedLaneRow* slot = &frame[slot_of(variable)];
  for (unsigned lane = 0; lane < lane_count; ++lane)
    slot[0].row[lane] = slot[1].row[lane] =
        static_cast<PackedWord>(is_real && lane % 2 == 1 ? bits >> 32U : bits);
}

void SuccessorEnumerator::begin_initial(const std::vector<ir::Value>& fixed_values) {
  for (std::size_t i = 0; i < fixed_values.size(); ++i)
    fill(initial_frame_, generator_.prepared_.fixed_value_variables[i], fixed_values[i]);
  begin(nullptr, 0, 0);
  is_starting_ = true;
  busy_ = 1;
  source_of_[0] = nullptr;
}

void SuccessorEnumerator::begin(const PackedWord* first, std::size_t count, std::size_t stride) {
  if (!is_done())
    std::fill(frame_.begin() + static_cast<std::ptrdiff_t>(choices_slot_), frame_.end(), AlignedLaneRow{});
  is_starting_ = false;
  next_source_ = first;
  sources_left_ = count;
  source_stride_ = stride;
  busy_ = 0;
  for (unsigned lane = 0; lane < lane_count && sources_left_ > 0; ++lane) take_source(lane);
}

void SuccessorEnumerator::take_source(unsigned lane) {
  if (sources_left_ == 0) {
    busy_ &= ~(1U << lane);
    return;
  }
  busy_ |= 1U << lane;
  --sources_left_;
  source_of_[lane] = std::exchange(next_source_, next_source_ + source_stride_);
  for (std::size_t i = 0; i < unpacked_.size(); ++i) unpacked_[i].row[lane] = source_of_[lane][i];
}

jit::LaneSet SuccessorEnumerator::call(NextStateGenerator::EntryPoint entry) {
  auto* frame = reinterpret_cast<std::byte*>(frame_.data());
  return static_cast<jit::LaneSet>(generator_.code_->function(entry)(frame, busy_, 0, nullptr));
}

SuccessorEnumerator::StepResult SuccessorEnumerator::step() {
  if (is_starting_) {
    std::ranges::copy(initial_frame_, frame_.begin());
  } else {
    generator_.state_packing().unpack(unpacked_.data(), frame_.data());
  }
  AlignedLaneRow& fault = frame_[slot_of(generator_.model().script().fault)];
  frame_[length_slot_] = fault = AlignedLaneRow{};
  const jit::LaneSet faulted = call(is_starting_ ? NextStateGenerator::Start : NextStateGenerator::Step);
  for (jit::LaneSet lanes = faulted; lanes != 0; lanes &= lanes - 1) fault.row[std::countr_zero(lanes)] = 1;
  call(is_starting_ ? NextStateGenerator::ObserveInitial : NextStateGenerator::Observe);
  generator_.state_packing().pack(frame_.data(), packed_.data());
  generator_.letter_packing().pack(frame_.data(), packed_.data() + generator_.state_packing().size());
  const bool is_excluded = is_starting_ && frame_[slot_of(generator_.prepared_.is_excluded)].row[0] != 0;
  return {is_excluded ? 0 : busy_, faulted};
}

bool SuccessorEnumerator::next_choice(unsigned lane) {
  for (std::size_t draw = frame_[length_slot_].row[lane]; draw-- > 0;) {
    AlignedLaneRow& choice = frame_[choices_slot_ + rows_per_slot * draw];
    if (++choice.row[lane] < frame_[arities_slot_ + rows_per_slot * draw].row[lane]) return true;
    choice.row[lane] = 0;
  }
  return false;
}

ir::DrawValues SuccessorEnumerator::choices(const Successor& successor) const {
  ir::DrawValues choices(frame_[length_slot_].row[successor.lane]);
  for (std::size_t draw = 0; draw < choices.size(); ++draw)
    choices[draw] = frame_[choices_slot_ + rows_per_slot * draw].row[successor.lane];
  return choices;
}

}  // namespace assay::statespace
