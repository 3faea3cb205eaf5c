#pragma once

#include <compare>

#include "kernel/statespace/distributed/shard_exchange.h"
#include "kernel/statespace/ltl/product_generator.h"

/// Stores the visited nodes of the product of a model and a property automaton. A node's *key* is its packed
/// model state, followed by its automaton state.
///
/// The nodes are partitioned by a hash into *shards*, and each worker (*member*) of the search holds only its
/// *own* shards. A call is *collective* if all members must make it. If *guarded code* runs out of memory,
/// the next collective call throws on every member.
namespace assay::statespace {

/// Identifies a node by its shard and its index in that shard.
struct GlobalNode {
  ShardId shard;
  NodeId index;

  auto operator<=>(const GlobalNode&) const = default;
};
/// A pseudo-node: the source of the steps into the initial states.
inline constexpr GlobalNode before_start{0, no_node};

/// Numbers the nodes of all shards by interleaving them. All shards grow at about the same rate, so this is
/// nearly the breadth-first order.
constexpr std::uint64_t rank_of(GlobalNode node) {
  return std::uint64_t{node.index} * max_shard_count + node.shard;
}
constexpr GlobalNode node_of_rank(std::uint64_t rank) {
  return {static_cast<ShardId>(rank % max_shard_count), static_cast<NodeId>(rank / max_shard_count)};
}

/// A step of a path: its target, and the eventualities that it postpones. A step *postpones* an eventuality,
/// such as `F p`, if it leaves p to a later step.
struct ProductEdge {
  GlobalNode target;
  logic::AcceptanceSet postponed;
};

/// Each member numbers the automaton's states in the order in which its own threads meet them. So only the
/// model's state decides a node's shard, and keys are translated when they arrive.
class ShardedProduct {
 public:
  ShardedProduct(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                 const std::vector<ir::Value>& fixed_values, ShardExchange& exchange,
                 BoundedMemoryResource& memory);

  const NextStateGenerator& generator() const { return generator_; }
  PropertyAutomaton& automaton() const { return automaton_; }
  /// The initial values of the variables that the search was told to fix: see logic::InitialStateFilter.
  const std::vector<ir::Value>& fixed_values() const { return fixed_values_; }
  ShardExchange& exchange() const { return exchange_; }
  BoundedMemoryResource& memory() const { return memory_; }
  std::size_t key_size() const { return key_size_; }

  ShardId shard_of(PackedWords state) const {
    // The storage's tables use another hash, or all keys of a shard would agree in some of its bits.
    constexpr std::uint64_t seed = 0xC2B2AE3D27D4EB4FU;
    return static_cast<ShardId>((hash_of(state, seed) >> 32U) * shard_count_ >> 32U);
  }
  /// This member must own the shard.
  StateStorage& operator[](ShardId shard) { return shards_[shard - first_shard_]; }
  const StateStorage& operator[](ShardId shard) const { return shards_[shard - first_shard_]; }
  std::uint64_t own_node_count() const;

  /// StateStorage has only one word for a node's parent. That word holds the parent's shard, and its index
  /// modulo `index_modulus`. When a path is needed, the few nodes that match are tried in turn.
  static PackedWord parent_hint(GlobalNode parent) {
    return parent.index == no_node ? no_node : parent.index % index_modulus * max_shard_count + parent.shard;
  }

  /// Collective. Delivers the outboxes, which must hold records of this size that begin with a key. Then
  /// calls `take(shard, records)` as guarded code.
  template <class Take>
  void exchange_records(std::size_t record_size, const Take& take) {
    deliver();
    prefetch_if_few(record_size);
    exchange_.receive([&](ShardId shard, const ShardExchange::Delivery& delivery) {
      if (delivery.sender != exchange_.member())
        translate(delivery.words, record_size, translations_[delivery.sender]);
      take(shard, PackedWords(delivery.words));
    });
  }
  void translate(std::span<PackedWord> records, std::size_t record_size,
                 std::span<const NodeId> automaton_states) const {
    for (std::size_t i = key_size_ - 1; i < records.size(); i += record_size)
      records[i] = automaton_states[records[i]];
  }

  // The search does not store the choices (the results of the draws) that make a step, so these two
  // collective calls generate each step again.

  /// Returns the choices of the steps on a shortest path from an initial state to the node.
  std::vector<ir::DrawValues> choices_to(GlobalNode node);
  ir::DrawValues choices_of(GlobalNode source, const ProductEdge& edge) {
    return find_step(source, edge).choices;
  }

 private:
  static constexpr NodeId index_modulus = UINT32_MAX / max_shard_count;

  struct FoundStep {
    GlobalNode source;
    ir::DrawValues choices;
  };

  void deliver();
  void prefetch_if_few(std::size_t record_size) const;
  FoundStep find_step(std::optional<GlobalNode> source, const ProductEdge& edge);

  const NextStateGenerator& generator_;
  PropertyAutomaton& automaton_;
  const std::vector<ir::Value>& fixed_values_;
  ShardExchange& exchange_;
  BoundedMemoryResource& memory_;
  std::size_t key_size_;
  ShardId shard_count_, first_shard_;
  std::vector<StateStorage> shards_;
  std::optional<ProductGenerator> step_finder_;
  WordBuffer new_transitions_;
  NodeId shared_transition_count_ = 0;
  // For each member, maps its automaton state numbers to this member's.
  std::vector<std::vector<NodeId>> translations_;
};

}  // namespace assay::statespace
