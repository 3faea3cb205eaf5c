#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "kernel/statespace/sparse_graph.h"

/// The visited set of every explicit search: a hash table with linear probing over packed states (see
/// state_layout.h). A stored state is called a key, and its number is called its node.
namespace assay::statespace {

using PackedWord = std::uint32_t;
using PackedWords = std::span<const PackedWord>;

/// A polynomial hash, whose products can be computed in parallel, followed by a bit mixer. Do not change it:
/// it defines the partitions of initial states that stored results refer to.
inline std::uint64_t hash_of(PackedWords words, std::uint64_t hash = 0) {
  constexpr std::uint64_t base = 0x9E3779B97F4A7C15U;
  std::uint64_t power = 1;
  for (const PackedWord word : words) hash += word * (power *= base);
  hash = (hash ^ (hash >> 32U)) * 0xD6E8FEB86659FD93U;
  return hash ^ (hash >> 29U);
}

/// Keys are only a few words long, so a loop is faster than a call of memcmp.
inline bool starts_with(const PackedWord* words, PackedWords key) {
  PackedWord difference = 0;
  for (const PackedWord word : key) difference |= word ^ *words++;
  return difference == 0;
}

/// A set of keys of equal length. Keys are numbered in insertion order, and each records its parent node.
/// Keys never move in memory. Any number of threads may read while none inserts.
///
/// A table slot is one word. Its low bits hold the node's id plus 1, and the other bits hold a part of the
/// hash. So a probe seldom has to read the key of a wrong node.
class StateStorage {
 public:
  explicit StateStorage(std::size_t key_size,
                        std::pmr::memory_resource& memory = *std::pmr::new_delete_resource());

  NodeId size() const { return size_; }
  PackedWords key(NodeId node) const { return {record(node), key_size_}; }
  NodeId parent(NodeId node) const { return record(node)[key_size_]; }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&table_[hash & mask_]); }
  std::optional<NodeId> find(PackedWords key, std::uint64_t hash) const {
    const PackedWord slot = table_[probe(key, hash)];
    return slot != 0 ? std::optional((slot & mask_) - 1) : std::nullopt;
  }
  /// Returns the key's node, whether it is new or not. After std::bad_alloc, only `key` and `parent` may be
  /// used.
  NodeId insert(PackedWords key, std::uint64_t hash, NodeId parent) {
    PackedWord& slot = table_[probe(key, hash)];
    return slot != 0 ? (slot & mask_) - 1 : add(slot, key, hash, parent);
  }
  /// Calls `visit(key, hash)` for records that each begin with a key, after prefetching the key's slot.
  template <class Visit>
  void for_each_key(PackedWords records, std::size_t record_size, const Visit& visit) const {
    std::array<std::uint64_t, prefetch_distance>
        hashes;  // NOLINT(*-member-init): each is written before it is read.
    const std::size_t count = records.size() / record_size;
    const auto key_at = [&](std::size_t i) {
      return PackedWords(records.data() + i * record_size, key_size_);
    };
    for (std::size_t i = 0; i < std::min(count, hashes.size()); ++i) prefetch(hashes[i] = hash_of(key_at(i)));
    for (std::size_t i = 0; i < count; ++i) {
      std::uint64_t& slot = hashes[i % hashes.size()];
      const std::uint64_t hash = slot;
      if (i + hashes.size() < count) prefetch(slot = hash_of(key_at(i + hashes.size())));
      visit(key_at(i), hash);
    }
  }

  // A checkpoint holds records, each of which is a key followed by its parent.

  /// Copies the records of the nodes from `first` on.
  void copy_records(NodeId first, PackedWord* out) const;
  /// Adds keys that are known to be new. `rebuild_table` must be called before the next look-up.
  void append_records(PackedWords records);
  void rebuild_table();

 private:
  static constexpr std::size_t prefetch_distance = 32;
  static constexpr NodeId block_size = 1U << 10U;

  const PackedWord* record(NodeId node) const {
    return &blocks_[node / block_size][node % block_size * (key_size_ + 1)];
  }
  PackedWord tag_of(std::uint64_t hash) const { return static_cast<PackedWord>(hash >> 32U) & ~mask_; }
  /// Returns the position of the key's slot, or of the free slot where it belongs.
  std::size_t probe(PackedWords key, std::uint64_t hash) const {
    for (std::size_t position = hash & mask_;; position = (position + 1) & mask_) {
      const PackedWord slot = table_[position];
      if (slot == 0 || ((slot & ~mask_) == tag_of(hash) && starts_with(record((slot & mask_) - 1), key)))
        return position;
    }
  }
  NodeId add(PackedWord& slot, PackedWords key, std::uint64_t hash, NodeId parent);
  void add_block();

  std::size_t key_size_;
  NodeId size_ = 0;
  PackedWord mask_ = 2 * block_size - 1;
  std::pmr::vector<std::pmr::vector<PackedWord>> blocks_;
  std::pmr::vector<PackedWord> table_;
};

}  // namespace assay::statespace
