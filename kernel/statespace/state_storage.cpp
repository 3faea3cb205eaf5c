#include "kernel/statespace/state_storage.h"

#include <array>
#include <memory>

#include "kernel/support/huge_pages.h"

namespace assay::statespace {

StateStorage::StateStorage(std::size_t key_size, std::pmr::memory_resource& memory)
    : key_size_(key_size), blocks_(&memory), table_(mask_ + 1, &memory) {}

NodeId StateStorage::add(PackedWord& slot, PackedWords key, std::uint64_t hash, NodeId parent) {
  if (size_ % block_size == 0) {
    // The block is only reserved, so a search of a few large states does not pay for clearing it.
    std::pmr::vector<PackedWord> block(blocks_.get_allocator());
    block.reserve(block_size * (key_size_ + 1));
    blocks_.push_back(std::move(block));
  }
  for (const PackedWord word : key) blocks_.back().push_back(word);
  blocks_.back().push_back(parent);
  slot = tag_of(hash) | ++size_;
  if (size_ > mask_ / 4 * 3) grow();
  return size_ - 1;
}

/// Frees the old table first, to lower the peak memory. The new one is rebuilt from the stored keys.
void StateStorage::grow() {
  if (mask_ == UINT32_MAX) throw std::bad_alloc();
  table_.clear();
  table_.shrink_to_fit();
  mask_ = 2 * mask_ + 1;
  table_.reserve(std::size_t{mask_} + 1);
  ask_for_huge_pages(table_.data(), table_.capacity() * sizeof(PackedWord));
  table_.resize(std::size_t{mask_} + 1);
  std::array<std::uint64_t, 32> hashes{};
  for (NodeId first = 0; first < size_; first += hashes.size()) {
    const auto count = std::min<NodeId>(hashes.size(), size_ - first);
    for (NodeId i = 0; i < count; ++i) prefetch(hashes[i] = hash_of(key(first + i)));
    for (NodeId i = 0; i < count; ++i) {
      std::size_t position = hashes[i] & mask_;
      while (table_[position] != 0) position = (position + 1) & mask_;
      table_[position] = tag_of(hashes[i]) | (first + i + 1);
    }
  }
}

}  // namespace assay::statespace
