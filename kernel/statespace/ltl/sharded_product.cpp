#include "kernel/statespace/ltl/sharded_product.h"

#include <algorithm>

namespace assay::statespace {

ShardedProduct::ShardedProduct(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                               const std::vector<ir::Value>& fixed_values, ShardExchange& exchange,
                               BoundedMemoryResource& memory)
    : generator_(generator),
      automaton_(automaton),
      fixed_values_(fixed_values),
      exchange_(exchange),
      memory_(memory),
      key_size_(generator.state_packing().size() + 1),
      shard_count_(exchange.shard_count()),
      first_shard_(exchange.own_shards().front()),
      translations_(exchange.member_count()) {
  exchange.guard([&] {
    while (shards_.size() < exchange.own_shards().size()) shards_.emplace_back(key_size_, memory);
  });
  exchange.share({});
}

std::uint64_t ShardedProduct::own_node_count() const {
  std::uint64_t count = 0;
  for (const StateStorage& shard : shards_) count += shard.size();
  return count;
}

void ShardedProduct::deliver() {
  new_transitions_.clear();
  if (exchange_.member_count() > 1)
    exchange_.guard([&] {
      shared_transition_count_ = automaton_.export_transitions(shared_transition_count_, new_transitions_);
    });
  exchange_.deliver(new_transitions_.words());
  for (unsigned member = 0; member < exchange_.member_count(); ++member) {
    if (member != exchange_.member())
      exchange_.guard(
          [&] { automaton_.import_transitions(exchange_.header_of(member), translations_[member]); });
  }
}

/// A shard prefetches its hash table entries a few records ahead, which does not help if it has received only
/// a few records. In that case, this prefetches for all shards at once.
void ShardedProduct::prefetch_if_few(std::size_t record_size) const {
  constexpr std::size_t few = 16;
  const std::size_t receivers = exchange_.receivers().size();
  if (receivers < 2 || exchange_.delivered_words() > few * record_size * receivers) return;
  for (const ShardId shard : exchange_.receivers()) {
    for (const ShardExchange::Delivery& delivery : exchange_.inbox(shard)) {
      for (std::size_t i = 0; i < delivery.words.size(); i += record_size)
        (*this)[shard].prefetch(hash_of(delivery.words.subspan(i, key_size_)));
    }
  }
}

std::vector<ir::DrawValues> ShardedProduct::choices_to(GlobalNode node) {
  std::vector<ir::DrawValues> steps;
  while (node != before_start) {
    FoundStep step = find_step(std::nullopt, {node, ~logic::AcceptanceSet{0}});
    steps.push_back(std::move(step.choices));
    node = step.source;
  }
  std::ranges::reverse(steps);
  return steps;
}

/// Without a source, this finds the target's parent. Of the nodes that fit the hint and have such a step, the
/// first is nearest to the start, because a shard numbers its nodes in breadth-first order.
ShardedProduct::FoundStep ShardedProduct::find_step(std::optional<GlobalNode> source,
                                                    const ProductEdge& edge) {
  if (exchange_.owns(edge.target.shard)) {
    const StateStorage& storage = (*this)[edge.target.shard];
    const PackedWord hint = storage.parent(edge.target.index);
    if (!source) source = hint == no_node ? before_start : node_of_rank(hint);
    WordBuffer& request = exchange_.outbox(0).to(source->shard);
    request.append(storage.key(edge.target.index));
    request.put(source->index);
  }
  WordBuffer reply;
  exchange_records(key_size_ + 1, [&](ShardId shard, PackedWords request) {
    if (!step_finder_) step_finder_.emplace(generator_, automaton_);
    for (std::uint64_t index = request.back(); reply.empty(); index += index_modulus) {
      ensure(index == no_node || index < (*this)[shard].size(), "a step of a search cannot be made again");
      const GlobalNode tried{shard, static_cast<NodeId>(index)};
      if (tried == before_start) {
        step_finder_->begin_initial(fixed_values_);
      } else {
        step_finder_->begin((*this)[shard].key(tried.index), key_size_);
      }
      if (const std::optional<ir::DrawValues> choices =
              step_finder_->find_step(request.first(key_size_), edge.postponed)) {
        reply.put(tried);
        reply.put(*choices);
      }
    }
  });
  exchange_.share(reply.words());
  WordReader found(exchange_.first_header());
  return {found.get<GlobalNode>(), found.get<ir::DrawValues>()};
}

}  // namespace assay::statespace
