#include "kernel/statespace/state_storage.h"

#include <memory>

#include "kernel/support/huge_pages.h"

namespace assay::statespace {

StateStorage::StateStorage(std::size_t key_size, std::pmr::memory_resource& memory)
    : key_size_(key_size), blocks_(&memory), table_(mask_ + 1, &memory) {}

/// The block is only reserved, so a search of a few large states does not pay for clearing it.
void StateStorage::add_block() {
  std::pmr::vector<PackedWord> block(blocks_.get_allocator());
  block.reserve(block_size * (key_size_ + 1));
  blocks_.push_back(std::move(block));
}

NodeId StateStorage::add(PackedWord& slot, PackedWords key, std::uint64_t hash, NodeId parent) {
  if (size_ % block_size == 0) add_block();
  for (const PackedWord word : key) blocks_.back().push_back(word);
  blocks_.back().push_back(parent);
  slot = tag_of(hash) | ++size_;
  if (size_ > mask_ / 4 * 3) rebuild_table();
  return size_ - 1;
}

void StateStorage::copy_records(NodeId first, PackedWord* out) const {
  for (std::size_t block = first / block_size; block < blocks_.size(); ++block, first = 0)
    out = std::ranges::copy(std::span(blocks_[block]).subspan(first % block_size * (key_size_ + 1)), out).out;
}

void StateStorage::append_records(PackedWords records) {
  while (!records.empty()) {
    if (size_ % block_size == 0) add_block();
    const PackedWords fitting =
        records.first(std::min(records.size(), (block_size - size_ % block_size) * (key_size_ + 1)));
    blocks_.back().insert(blocks_.back().end(), fitting.begin(), fitting.end());
    size_ += static_cast<NodeId>(fitting.size() / (key_size_ + 1));
    records = records.subspan(fitting.size());
  }
}

/// Frees the old table first, to lower the peak memory. The new one is built from the stored keys.
void StateStorage::rebuild_table() {
  table_.clear();
  table_.shrink_to_fit();
  for (; size_ > mask_ / 4 * 3; mask_ = 2 * mask_ + 1) {
    if (mask_ == UINT32_MAX) throw std::bad_alloc();
  }
  table_.reserve(std::size_t{mask_} + 1);
  ask_for_huge_pages(table_.data(), table_.capacity() * sizeof(PackedWord));
  table_.resize(std::size_t{mask_} + 1);
  NodeId count = 0;
  for (const std::pmr::vector<PackedWord>& block : blocks_) {
    for_each_key(block, key_size_ + 1, [&](PackedWords, std::uint64_t hash) {
      std::size_t position = hash & mask_;
      while (table_[position] != 0) position = (position + 1) & mask_;
      table_[position] = tag_of(hash) | ++count;
    });
  }
}

}  // namespace assay::statespace
