#include "kernel/statespace/ltl/product_expander.h"

#include <algorithm>
#include <bit>

namespace assay::statespace {

RoundPlan::RoundPlan(const ShardedProduct& product, std::uint64_t nodes, std::uint64_t branching,
                     std::uint64_t width) {
  constexpr std::uint64_t steps_in_lone_chunk = 1U << 13U;
  // A round has about half a million steps, so that its messages stay in the cache. In a large search it has
  // one for every 64 nodes, so that the latency of the exchange is negligible even in a large group, and the
  // messages still take little memory.
  constexpr std::uint64_t min_steps = 1U << 11U;
  const ShardId shard_count = product.exchange().shard_count();
  const std::uint64_t steps_for_small_keys = std::max(min_steps, nodes / shard_count / 64);
  steps_per_chunk = shard_count == 1
                        ? steps_in_lone_chunk
                        : std::max<std::uint64_t>(steps_for_small_keys / (product.key_size() / 8 + 1), 64);
  nodes_per_shard = static_cast<NodeId>(std::max<std::uint64_t>(steps_per_chunk / branching, lane_count));
  expected_steps = std::min(width, std::uint64_t{nodes_per_shard} * shard_count) * branching;

  const std::uint64_t min_nodes_per_chunk = std::clamp<std::uint64_t>(512 / branching, lane_count, 128);
  const auto chunk_count =
      static_cast<ShardId>(std::clamp<std::uint64_t>(width / min_nodes_per_chunk, 1, shard_count));
  shards_per_chunk = shard_count / std::bit_floor(chunk_count);
}

ProductExpander::ProductExpander(ShardedProduct& product)
    : product_(product),
      max_local_shards_per_chunk_(product.exchange().shard_count()),
      sources_(product.exchange().shard_count()),
      expansions_(product.exchange().shard_count()),
      spare_expansions_(product.exchange().thread_count()) {
  const ShardExchange& exchange = product.exchange();
  for (ShardId shard = 1; shard < exchange.shard_count(); ++shard) {
    if (exchange.owner_of(shard) != exchange.owner_of(shard - 1))
      max_local_shards_per_chunk_ =
          std::min(max_local_shards_per_chunk_, ShardId{1} << std::countr_zero(shard));
  }
}

void ProductExpander::begin_initial() {
  if (product_.exchange().owns(before_start.shard)) chunks_ = {before_start.shard};
}

void ProductExpander::begin_round(Frontier& frontier, const RoundPlan& plan,
                                  std::span<const NodeId> automaton_states) {
  ShardExchange& exchange = product_.exchange();
  const bool is_local = plan.shards_per_chunk <= max_local_shards_per_chunk_;
  const auto chunk_of = [&](ShardId shard) { return shard & ~(plan.shards_per_chunk - 1); };
  const auto end_of_slice = [&](ShardId shard) {
    return frontier[shard].next + std::min(plan.nodes_per_shard, frontier[shard].end - frontier[shard].next);
  };
  // Shards that share a chunk must not write to it at once.
  exchange.for_each(frontier.open_shards_, plan.shards_per_chunk == 1 ? plan.expected_steps : 0,
                    [&](ShardId shard, unsigned thread) {
                      const StateStorage& storage = product_[shard];
                      for (NodeId node = frontier[shard].next, end = end_of_slice(shard); node < end;
                           ++node) {
                        const PackedWords key = storage.key(node);
                        if (!automaton_states.empty() && automaton_states[key.back()] == no_node) continue;
                        WordBuffer& chunk = is_local ? sources_[chunk_of(shard)]
                                                     : exchange.outbox(thread).to(chunk_of(shard));
                        PackedWord* source = chunk.extend(source_size());
                        for (const PackedWord word : key) *source++ = word;
                        source[0] = shard;
                        source[1] = node;
                      }
                    });
  if (!is_local)
    product_.exchange_records(source_size(),
                              [&](ShardId shard, PackedWords sources) { sources_[shard].append(sources); });

  for (const ShardId shard : is_local ? frontier.open_shards_ : exchange.receivers()) {
    if (!sources_[chunk_of(shard)].empty() && (chunks_.empty() || chunks_.back() != chunk_of(shard)))
      chunks_.push_back(chunk_of(shard));
  }
  std::erase_if(frontier.open_shards_, [&](ShardId shard) {
    const NodeId end = end_of_slice(shard);
    frontier.size_ -= end - std::exchange(frontier.ranges_[shard].next, end);
    return end == frontier[shard].end;
  });
}

ChunkExpansion& ProductExpander::resume(ShardId shard, unsigned thread) {
  std::unique_ptr<ChunkExpansion>& expansion = expansions_[shard];
  if (!expansion) {
    auto& spare = spare_expansions_[thread];
    if (spare.empty()) spare.push_back(std::make_unique<ChunkExpansion>(product_));
    expansion = std::move(spare.back());
    spare.pop_back();
    expansion->is_stopped_ = false;
    if (sources_[shard].empty()) {
      expansion->generator_.begin_initial(product_.fixed_values());
    } else {
      expansion->generator_.begin(sources_[shard].words(), source_size());
    }
  }
  expansion->outbox_ = &product_.exchange().outbox(thread);
  expansion->last_of_lane_ = {};
  expansion->sent_count_ = 0;
  return *expansion;
}

void ProductExpander::finish(ShardId shard, unsigned thread) {
  sources_[shard].clear();
  // Paused chunks move between threads, so one thread could collect the expansions of all.
  auto& spare = spare_expansions_[thread];
  if (spare.size() <= expansions_.size() / spare_expansions_.size())
    spare.push_back(std::move(expansions_[shard]));
  expansions_[shard] = nullptr;
}

}  // namespace assay::statespace
