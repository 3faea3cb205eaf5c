#pragma once

#include <array>

#include "kernel/statespace/ltl/sharded_product.h"

/// Expands the frontier of the breadth-first search of the product: it generates the steps from stored nodes,
/// and sends each successor to the shard that will store it.
///
/// The *product* is the graph whose nodes pair a model state with a state of the property's automaton. A
/// node's *key* is that pair, packed into words. The nodes are partitioned by a hash into *shards*, and each
/// worker (*member*) holds only its own. The search proceeds in *rounds*, in which the members exchange
/// messages. A call is *collective* if all members must make it. If *guarded code* runs out of memory, the
/// next collective call throws on every member.
///
/// In each round, the next nodes of each shard form a *chunk*, which one thread expands. Compiled code
/// generates several steps at once, one in each SIMD *lane*, so the order of the steps depends on where
/// chunks begin and end. To keep results reproducible, chunks are planned from totals of the whole search,
/// and never from the number of members or threads.
namespace assay::statespace {

/// The nodes that remain to be expanded: a range of indices in each shard that this member owns.
class Frontier {
 public:
  struct Range {
    NodeId next = 0, end = 0;
  };

  explicit Frontier(ShardId shard_count) : ranges_(shard_count) {}

  const Range& operator[](ShardId shard) const { return ranges_[shard]; }
  /// The number of nodes in the own shards.
  std::uint64_t size() const { return size_; }
  /// The shards must be given in ascending order, while the frontier's earlier shards are empty.
  void set(ShardId shard, Range range) {
    ranges_[shard] = range;
    size_ += range.end - range.next;
    if (range.next < range.end) open_shards_.push_back(shard);
  }

 private:
  friend class ProductExpander;

  std::vector<Range> ranges_;
  std::vector<ShardId> open_shards_;
  std::uint64_t size_ = 0;
};

/// How much of a frontier one round takes.
struct RoundPlan {
  /// `nodes` is the number of nodes in the whole search, and `branching` their mean number of steps. `width`
  /// is the size of the frontier in all shards.
  RoundPlan(const ShardedProduct& product, std::uint64_t nodes, std::uint64_t branching, std::uint64_t width);

  std::uint64_t
      steps_per_chunk;  ///< A chunk pauses for an exchange once it has sent four times as many records.
  NodeId nodes_per_shard;
  /// In a narrow frontier, the first of this many shards takes the nodes of all, to fill the SIMD lanes.
  ShardId shards_per_chunk = 1;
  std::uint64_t expected_steps;  ///< The expected number of steps in the whole round.
};

/// One chunk, on the thread that is expanding it.
class ChunkExpansion {
 public:
  explicit ChunkExpansion(const ShardedProduct& product)
      : product_(product), generator_(product.generator(), product.automaton()) {}

  GlobalNode source_of(const ProductGenerator::ProductStep& step) const {
    if (step.source == nullptr) return before_start;
    return {step.source[product_.key_size()], step.source[product_.key_size() + 1]};
  }
  ir::DrawValues choices(const ProductGenerator::ProductStep& step) const { return generator_.choices(step); }
  /// No more steps are visited after the current ones.
  void stop() { is_stopped_ = true; }
  bool is_stopped() const { return is_stopped_; }

  /// Sends a record to the successor's shard: its key, and then `more`. Many choices of a step often lead to
  /// the same successor, and then are consecutive in their lane. So a record is dropped if the lane's last
  /// one has the same key, and agrees in the first `Compared` further words.
  template <std::size_t Compared, std::size_t Count>
  void send(const SuccessorEnumerator::Successor& successor, NodeId automaton_state,
            const std::array<PackedWord, Count>& more) {
    const std::size_t state_size = successor.state.size();
    const ShardId shard = product_.shard_of(successor.state);
    WordBuffer& buffer = outbox_->to(shard);
    const LastRecord here{shard, buffer.size()};
    PackedWord* record = buffer.extend(state_size + 1 + Count);
    for (std::size_t i = 0; i < state_size; ++i) record[i] = successor.state[i];
    record[state_size] = automaton_state;
    for (std::size_t i = 0; i < Count; ++i) record[state_size + 1 + i] = more[i];
    LastRecord& last = last_of_lane_[successor.lane];
    if (last.shard == shard &&
        starts_with(buffer.data() + last.position, {record, state_size + 1 + Compared})) {
      buffer.drop_last(state_size + 1 + Count);
    } else {
      last = here;
      ++sent_count_;
    }
  }

 private:
  friend class ProductExpander;

  struct LastRecord {
    ShardId shard = max_shard_count;
    std::size_t position = 0;
  };

  const ShardedProduct& product_;
  ProductGenerator generator_;
  Outbox* outbox_ = nullptr;
  std::array<LastRecord, lane_count> last_of_lane_{};
  std::uint64_t sent_count_ = 0;
  bool is_stopped_ = false;
};

/// Divides each round into chunks, and expands them on this member's threads.
class ProductExpander {
 public:
  explicit ProductExpander(ShardedProduct& product);

  /// Begins a round whose only chunk enumerates the initial states.
  void begin_initial();
  /// Collective. Begins a round with the next nodes of the frontier. If `automaton_states` is given, the
  /// nodes for whose automaton state it has `no_node` are skipped.
  void begin_round(Frontier& frontier, const RoundPlan& plan, std::span<const NodeId> automaton_states = {});
  /// Whether some own chunk of the round is not finished.
  bool is_paused() const { return !chunks_.empty(); }

  /// Advances each chunk until it is finished or must pause. For each step, it calls `visit(thread,
  /// expansion, step)` as guarded code. A thread visits its chunks in ascending order, and later threads have
  /// later chunks.
  template <class Visit>
  void advance(const RoundPlan& plan, const Visit& visit) {
    product_.exchange().for_each(chunks_, plan.expected_steps, [&](ShardId shard, unsigned thread) {
      ChunkExpansion& expansion = resume(shard, thread);
      const auto is_done = [&] { return expansion.is_stopped_ || expansion.generator_.is_done(); };
      for (std::uint64_t round = 0;
           !is_done() && round < plan.steps_per_chunk && expansion.sent_count_ < 4 * plan.steps_per_chunk;
           ++round)
        expansion.generator_.advance(
            [&](const ProductGenerator::ProductStep& step) { visit(thread, expansion, step); });
      if (is_done()) finish(shard, thread);
    });
    std::erase_if(chunks_, [&](ShardId shard) { return expansions_[shard] == nullptr; });
  }

 private:
  /// A node to expand is stored as its key, its shard and its index.
  std::size_t source_size() const { return product_.key_size() + 2; }
  ChunkExpansion& resume(ShardId shard, unsigned thread);
  void finish(ShardId shard, unsigned thread);

  ShardedProduct& product_;
  ShardId max_local_shards_per_chunk_;  // Chunks of up to this many shards never have several owners.
  std::vector<ShardId> chunks_;
  // These two are indexed by shard. Only a chunk that has begun has an expansion.
  std::vector<WordBuffer> sources_;
  std::vector<std::unique_ptr<ChunkExpansion>> expansions_;
  std::vector<std::vector<std::unique_ptr<ChunkExpansion>>> spare_expansions_;  // Indexed by thread.
};

}  // namespace assay::statespace
