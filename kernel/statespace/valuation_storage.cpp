#include "kernel/statespace/valuation_storage.h"

#include <bit>

namespace assay::statespace {
namespace {

std::vector<ir::VarId> filter_by_type(const ir::Model& model, std::vector<ir::VarId> variables,
                                      bool are_real) {
  std::erase_if(variables, [&](ir::VarId id) { return (model[id].type == ir::Type::Real) != are_real; });
  return variables;
}

}  // namespace

ValuationStorage::ValuationStorage(const ir::Model& model, const std::vector<ir::VarId>& variables)
    : integers_(filter_by_type(model, variables, false)),
      reals_(filter_by_type(model, variables, true)),
      key_(integers_.size() + 2 * reals_.size()),
      storage_(key_.size()) {}

std::optional<NodeId> ValuationStorage::find(ir::StateView state) const {
  if (size() == 0) return std::nullopt;
  const PackedWords key = pack(state);
  return storage_.find(key, hash_of(key));
}

NodeId ValuationStorage::insert(ir::StateView state) {
  const PackedWords key = pack(state);
  return storage_.insert(key, hash_of(key), no_node);
}

void ValuationStorage::load(NodeId node, std::span<ir::Value> state) const {
  const PackedWord* word = storage_.key(node).data();
  for (const ir::VarId id : integers_) state[index(id)] = static_cast<std::int32_t>(*word++);
  for (const ir::VarId id : reals_) {
    state[index(id)] = std::bit_cast<ir::Value>((std::uint64_t{word[1]} << 32U) | word[0]);
    word += 2;
  }
}

PackedWords ValuationStorage::pack(ir::StateView state) const {
  PackedWord* word = key_.data();
  for (const ir::VarId id : integers_)
    *word++ = static_cast<PackedWord>(static_cast<std::int32_t>(state[index(id)]));
  for (const ir::VarId id : reals_) {
    const auto bits = std::bit_cast<std::uint64_t>(state[index(id)]);
    *word++ = static_cast<PackedWord>(bits);
    *word++ = static_cast<PackedWord>(bits >> 32U);
  }
  return key_;
}

}  // namespace assay::statespace
