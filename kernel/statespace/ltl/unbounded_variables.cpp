#include "kernel/statespace/ltl/unbounded_variables.h"

#include <algorithm>

#include "kernel/statespace/successors/finiteness.h"

namespace assay::statespace {

std::optional<ir::VarId> find_unbounded_variable(ShardedProduct& product, std::uint64_t node_count) {
  const NextStateGenerator& generator = product.generator();
  ShardExchange& exchange = product.exchange();
  const std::uint64_t stride = node_count / (8 * max_distinct_values) + 1;
  for (std::size_t position = 0; position < generator.carried().size(); ++position) {
    if (!may_be_unbounded(generator.model()[generator.carried()[position]])) continue;
    // Each sampled value is sent to a shard that its hash selects. So equal values meet there and are counted
    // once, whichever workers have found them.
    exchange.for_each(exchange.own_shards(), node_count, [&](ShardId shard, unsigned thread) {
      for (std::uint64_t node = 0; node < product[shard].size(); node += stride) {
        const std::uint64_t bits =
            generator.state_packing().bits_of(position, product[shard].key(static_cast<NodeId>(node)).data());
        exchange.outbox(thread)
            .to(product.shard_of(std::bit_cast<std::array<PackedWord, 2>>(bits)))
            .put(bits);
      }
    });
    exchange.deliver();
    std::vector<std::vector<std::uint64_t>> values(exchange.shard_count());
    exchange.receive([&](ShardId shard, const ShardExchange::Delivery& delivery) {
      for (WordReader in(delivery.words); !in.at_end();) values[shard].push_back(in.get<std::uint64_t>());
    });
    std::uint64_t distinct = 0;
    for (std::vector<std::uint64_t>& of_shard : values) {
      std::ranges::sort(of_shard);
      distinct += of_shard.size() - std::ranges::unique(of_shard).size();
    }
    if (exchange.sum(distinct) > max_distinct_values) return generator.carried()[position];
  }
  return std::nullopt;
}

}  // namespace assay::statespace
