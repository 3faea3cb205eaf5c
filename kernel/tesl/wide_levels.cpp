#include "kernel/tesl/wide_levels.h"

#include <fmt/format.h>

#include "kernel/support/checksum.h"
#include "kernel/tesl/level_expansion.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

/// The size of a result before compression. A message must stay under 512 MiB.
constexpr std::uint64_t max_result_bytes = 256 << 20U;
/// The states go back to the job once they are no larger than this for each expansion in the request. So
/// requests stay short, and the states are a small part of what the coordinator receives.
constexpr std::uint64_t returned_bytes_per_expansion = 4096;

/// Returns a name for each level that the request leads to.
std::vector<std::string> level_names(const std::string& job, const WideLevelRequest& request) {
  std::string name = digest(job + serialized(request.constraint_set, request.base_states));
  std::vector<std::string> names;
  names.reserve(request.expansions.size());
  for (const ExpansionRequest& expansion : request.expansions)
    names.push_back(name = digest(serialized(name, expansion)));
  return names;
}

PrefixLevel base_level(const WideLevelRequest& request) {
  PrefixLevel level;
  for (const std::string& states : request.base_states) level.shards.push_back({states});
  return level;
}

}  // namespace

std::string WideLevelMaker::make(const WideLevelRequest& request, statespace::ShardExchange& exchange,
                                 CheckpointStore* checkpoints, const std::atomic<bool>& cancelled) try {
  set_constraints(request.constraint_set, exchange.thread_count());
  const std::vector<std::string> names = level_names(job_, request);
  const auto held_name = [&](std::size_t i) {
    return fmt::format("{} {}/{}", names[i], exchange.member(), exchange.member_count());
  };
  const auto all_hold = [&](std::size_t i) { return exchange.sum(held_.name == held_name(i) ? 0 : 1) == 0; };
  std::optional<LevelExpansion> expansion;
  const auto begin_or_restore = [&](std::size_t i) {
    const std::size_t source_count =
        i > 0 ? request.expansions[i - 1].shard_count : request.base_states.size();
    return expansion.emplace(request.expansions[i], source_count, exchange, checkpoints, names[i]).restore();
  };

  if (all_hold(names.size() - 1)) return gather(request, exchange);
  // Find the last expansion whose input is available: in a checkpoint, in the members' memory, or in the
  // request.
  std::size_t next = names.size() - 1;
  for (; !begin_or_restore(next); --next) {
    if (next > 0 && !all_hold(next - 1)) continue;
    expansion->set_sources(next > 0 ? std::move(held_.level) : base_level(request));
    break;
  }
  held_ = {};
  for (;; ++next) {
    while (!expansion->is_expanded()) {
      expansion->run_round(expanders_, request.memory, cancelled);
      const std::uint64_t work =
          request.expansions[next].rules.instant * statespace::max_shard_count + expansion->expanded_count();
      if (!expansion->checkpoint_if_due(since_checkpoint_, {digest(job_ + encoded_constraints_), work}))
        continue;
      since_checkpoint_ = {};
      const std::string earlier = std::exchange(last_checkpointed_, names[next]);
      if (!earlier.empty() && earlier != names[next]) checkpoints->discard(earlier);
    }
    PrefixLevel level = std::move(*expansion).merge();
    if (next + 1 == names.size()) {
      held_ = {held_name(next), std::move(level)};
      return gather(request, exchange);
    }
    if (!begin_or_restore(next + 1)) expansion->set_sources(std::move(level));
  }
} catch (...) {
  expanders_.clear();  // Their caches may be inconsistent.
  throw;
}

/// Expanders cache what they compute, so they are replaced only when the constraints change.
void WideLevelMaker::set_constraints(const ConstraintSet& constraints, unsigned threads) {
  if (std::exchange(encoded_constraints_, serialized(constraints)) == serialized(constraints) &&
      expanders_.size() == threads)
    return;
  const auto model = std::make_shared<const TeslModel>(script_, constraints);
  expanders_.resize(threads);
  for (auto& expander : expanders_) expander = std::make_unique<ShardExpander>(model);
}

std::string WideLevelMaker::gather(const WideLevelRequest& request,
                                   statespace::ShardExchange& exchange) const {
  const std::vector<Shard>& shards = held_.level.shards;
  std::array<std::uint64_t, 2> size{};
  auto& [state_count, state_bytes] = size;
  for (const Shard& shard : shards) {
    state_count += shard.statistics.states;
    state_bytes += shard.states.size();
  }
  exchange.sum(size);
  const bool has_states = request.needs_states || state_count <= max_local_level_states ||
                          state_bytes <= returned_bytes_per_expansion * request.expansions.size();
  std::vector<std::uint64_t> bytes(shards.size());
  std::ranges::transform(shards, bytes.begin(), [&](const Shard& shard) {
    return shard.history.size() + (has_states ? shard.states.size() : 0);
  });
  exchange.sum(bytes);

  std::vector<statespace::ShardId> own;
  std::size_t end = request.first_shard;
  for (std::uint64_t total = 0; end < shards.size() && total < max_result_bytes; total += bytes[end++]) {
    if (exchange.owns(exchange_shard_of(end, shards.size()))) own.push_back(end);
  }
  exchange.for_each(own, state_count, [&](std::size_t i, unsigned thread) {
    exchange.outbox(thread).to(0).put_text(
        serialized(Shard{has_states ? shards[i].states : "", shards[i].history, shards[i].statistics}));
  });
  exchange.deliver();
  // This is the encoding of a PrefixLevel, put together without decompressing its shards.
  std::string level = serialized(end - request.first_shard);
  exchange.receive([&](statespace::ShardId, const statespace::ShardExchange::Delivery& delivery) {
    for (WordReader in(delivery.words); !in.at_end();) level += in.get_text();
  });
  exchange.share({});
  return std::move(level) + serialized(held_.level.until_clock_ticked, held_.level.has_all_edges);
}

}  // namespace assay::tesl
