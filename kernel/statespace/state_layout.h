#pragma once

#include <bit>

#include "kernel/ir/model.h"
#include "kernel/statespace/state_storage.h"

/// How an explicit search packs the variables of a state into 32-bit words. The result is called a packed
/// state.
namespace assay::statespace {

/// The place of one variable. An int or a Boolean is stored as its distance from the low end of its range.
struct BitField {
  ir::VarId variable;
  std::size_t word;
  bool is_real;  ///< A real takes two whole words.
  unsigned shift;
  PackedWord mask, low;

  /// Distinct values have distinct bits.
  std::uint64_t bits(const PackedWord* words) const {
    return is_real ? (std::uint64_t{words[word + 1]} << 32U) | words[word] : (words[word] >> shift) & mask;
  }
  ir::Value read(const PackedWord* words) const {
    if (is_real) return std::bit_cast<ir::Value>(bits(words));
    return static_cast<std::int32_t>(static_cast<PackedWord>(bits(words)) + low);
  }
  /// The value must be in the variable's range.
  void write(PackedWord* words, ir::Value value) const {
    if (is_real) {
      words[word] = static_cast<PackedWord>(std::bit_cast<std::uint64_t>(value));
      words[word + 1] = static_cast<PackedWord>(std::bit_cast<std::uint64_t>(value) >> 32U);
    } else {
      const PackedWord distance = static_cast<PackedWord>(static_cast<std::int32_t>(value)) - low;
      words[word] = (words[word] & ~(mask << shift)) | (distance << shift);
    }
  }
};

/// Gives each variable of a list just the bits that its range needs. Lists with equal ranges get equal
/// layouts.
class StateLayout {
 public:
  StateLayout(const ir::Model& model, const std::vector<ir::VarId>& variables) { append(model, variables); }

  /// Adds more variables, in words of their own.
  void append(const ir::Model& model, const std::vector<ir::VarId>& variables);

  /// The size of a packed state, in words.
  std::size_t size() const { return size_; }
  /// In the order of the variables.
  const std::vector<BitField>& fields() const { return fields_; }
  /// Returns null for a variable that is not stored.
  const BitField* find(ir::VarId variable) const {
    const bool is_stored = index(variable) < position_of_.size() && position_of_[index(variable)] != no_node;
    return is_stored ? &fields_[position_of_[index(variable)]] : nullptr;
  }

  void pack(ir::StateView state, PackedWord* words) const;
  /// The variables that are not stored keep their values.
  void unpack(const PackedWord* words, std::span<ir::Value> state) const;

 private:
  std::vector<BitField> fields_;
  std::vector<NodeId> position_of_;  // Indexed by variable.
  std::size_t size_ = 0;
};

}  // namespace assay::statespace
