#include "kernel/explore/stepper.h"

#include <algorithm>

namespace assay::explore {
namespace {

constexpr std::size_t rows_per_slot = 2;

}  // namespace

Stepper::Stepper(const Machine& machine)
    : machine_(machine),
      frame_(machine.layout_.size() / sizeof(Row)),
      initial_frame_(slot_of(machine.parts_.tape.length)),
      unpacked_(machine.state().size()),
      packed_(machine.state().size() + machine.letter().size()),
      successor_(packed_.size()),
      length_slot_(slot_of(machine.parts_.tape.length)),
      arities_slot_(slot_of(machine.parts_.tape.arities.first)),
      choices_slot_(slot_of(machine.parts_.tape.choices.first)) {
  for (ir::VarId id{0}; id < machine.parts_.tape.length; id = static_cast<ir::VarId>(index(id) + 1))
    fill(initial_frame_, id, machine.model()[id].initial);
  std::ranges::copy(initial_frame_, frame_.begin());
}

void Stepper::fill(std::vector<Lanes>& frame, ir::VarId variable, ir::Value value) const {
  const bool is_real = machine_.model()[variable].type == ir::Type::Real;
  const auto bits = is_real ? std::bit_cast<std::uint64_t>(value)
                            : static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
  Lanes* slot = &frame[slot_of(variable)];
  for (unsigned lane = 0; lane < lane_count; ++lane)
    slot[0].row[lane] = slot[1].row[lane] = static_cast<Word>(is_real && lane % 2 == 1 ? bits >> 32U : bits);
}

void Stepper::begin_at_start(const std::vector<ir::Value>& pins) {
  for (std::size_t i = 0; i < pins.size(); ++i) fill(initial_frame_, machine_.parts_.pins[i], pins[i]);
  begin({});
  is_starting_ = true;
  busy_ = 1;
  source_of_[0] = 0;
}

void Stepper::begin(std::vector<const Word*> sources) {
  if (!is_done())
    std::fill(frame_.begin() + static_cast<std::ptrdiff_t>(choices_slot_), frame_.end(), Lanes{});
  is_starting_ = false;
  sources_ = std::move(sources);
  next_source_ = 0;
  for (unsigned lane = 0; lane < lane_count; ++lane) take_source(lane);
}

void Stepper::take_source(unsigned lane) {
  if (next_source_ == sources_.size()) {
    busy_ &= ~(1U << lane);
    return;
  }
  busy_ |= 1U << lane;
  source_of_[lane] = next_source_++;
  for (std::size_t i = 0; i < unpacked_.size(); ++i) unpacked_[i].row[lane] = sources_[source_of_[lane]][i];
}

jit::LaneSet Stepper::call(Machine::Entry entry) {
  auto* frame = reinterpret_cast<std::byte*>(frame_.data());
  return static_cast<jit::LaneSet>(machine_.code_->function(entry)(frame, busy_, 0, nullptr));
}

Stepper::Stepped Stepper::step() {
  if (is_starting_) {
    std::ranges::copy(initial_frame_, frame_.begin());
  } else {
    machine_.state().unpack(unpacked_.data(), frame_.data());
  }
  Lanes& fault = frame_[slot_of(machine_.model().script->fault)];
  frame_[length_slot_] = fault = Lanes{};
  const jit::LaneSet faulted = call(is_starting_ ? Machine::Start : Machine::Step);
  for (jit::LaneSet lanes = faulted; lanes != 0; lanes &= lanes - 1) fault.row[std::countr_zero(lanes)] = 1;
  call(is_starting_ ? Machine::LookAtStart : Machine::Look);
  machine_.state().pack(frame_.data(), packed_.data());
  machine_.letter().pack(frame_.data(), packed_.data() + machine_.state().size());
  const bool is_excluded = is_starting_ && frame_[slot_of(machine_.parts_.is_excluded)].row[0] != 0;
  return {is_excluded ? 0 : busy_, faulted};
}

bool Stepper::wind_tape(unsigned lane) {
  for (std::size_t draw = frame_[length_slot_].row[lane]; draw-- > 0;) {
    Lanes& choice = frame_[choices_slot_ + rows_per_slot * draw];
    if (++choice.row[lane] < frame_[arities_slot_ + rows_per_slot * draw].row[lane]) return true;
    choice.row[lane] = 0;
  }
  return false;
}

ir::Choices Stepper::choices(const Successor& successor) const {
  ir::Choices choices(frame_[length_slot_].row[successor.lane]);
  for (std::size_t draw = 0; draw < choices.size(); ++draw)
    choices[draw] = frame_[choices_slot_ + rows_per_slot * draw].row[successor.lane];
  return choices;
}

}  // namespace assay::explore
