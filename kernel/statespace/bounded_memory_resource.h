#pragma once

#include <atomic>
#include <memory_resource>
#include <new>

#include "kernel/support/huge_pages.h"

/// Enforces the memory budget of an explicit search, or of the numerical engine.
namespace assay::statespace {

/// Every container that grows during a search allocates from this. Past the budget, it throws std::bad_alloc.
class BoundedMemoryResource final : public std::pmr::memory_resource {
 public:
  explicit BoundedMemoryResource(std::uint64_t budget) : budget_(budget) {}

  std::uint64_t used() const { return used_; }

  // These two account for memory that comes from elsewhere.
  void charge(std::size_t bytes) {
    if (used_.fetch_add(bytes) + bytes <= budget_) return;
    release(bytes);
    throw std::bad_alloc();
  }
  void release(std::size_t bytes) { used_ -= bytes; }

 private:
  /// The bytes of bookkeeping that the system allocator adds to each block.
  static constexpr std::size_t overhead = 16;

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    charge(bytes + overhead);
    void* const block = std::pmr::new_delete_resource()->allocate(bytes, alignment);
    ask_for_huge_pages(block, bytes);
    return block;
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    release(bytes + overhead);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::uint64_t budget_;
  std::atomic<std::uint64_t> used_{0};
};

}  // namespace assay::statespace
