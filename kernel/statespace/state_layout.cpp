#include "kernel/statespace/state_layout.h"

namespace assay::statespace {

void StateLayout::append(const ir::Model& model, const std::vector<ir::VarId>& variables) {
  constexpr unsigned word_bits = 32;
  std::size_t open_word = 0;
  unsigned used = word_bits;
  position_of_.resize(model.variables.size(), no_node);
  for (const ir::VarId id : variables) {
    position_of_[index(id)] = static_cast<NodeId>(fields_.size());
    if (model[id].type == ir::Type::Real) {
      fields_.push_back({id, size_, true});
      size_ += 2;
      continue;
    }
    const ir::Range& range = model[id].range;
    const auto bits =
        static_cast<unsigned>(std::bit_width(static_cast<PackedWord>(range.high - range.low) | 1U));
    if (used + bits > word_bits) {
      open_word = size_++;
      used = 0;
    }
    fields_.push_back({id, open_word, false, used, ~PackedWord{0} >> (word_bits - bits),
                       static_cast<PackedWord>(static_cast<std::int32_t>(range.low))});
    used += bits;
  }
}

void StateLayout::pack(ir::StateView state, PackedWord* words) const {
  std::fill_n(words, size_, 0);
  for (const BitField& field : fields_) field.write(words, state[index(field.variable)]);
}

void StateLayout::unpack(const PackedWord* words, std::span<ir::Value> state) const {
  for (const BitField& field : fields_) state[index(field.variable)] = field.read(words);
}

}  // namespace assay::statespace
