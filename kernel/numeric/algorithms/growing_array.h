#pragma once

#include <sys/mman.h>

#include <cstring>
#include <span>

#include "kernel/numeric/algorithms/budget.h"

namespace assay::numeric {

/// An array that only grows, for the entries of a matrix. A vector would copy them whenever it doubles, which
/// takes as long as a third of the exploration, and needs three times the memory for a moment. So a large
/// array is a memory mapping, which the operating system extends without copying. Only its used part counts
/// against the budget.
template <class T>
class GrowingArray {
 public:
  explicit GrowingArray(Budget& budget) : memory_(&budget.memory()), small_(budget.vector<T>()) {}
  GrowingArray(GrowingArray&& other) noexcept
      : memory_(other.memory_),
        small_(std::move(other.small_)),
        data_(other.data_),
        size_(other.size_),
        usable_(other.usable_),
        mapped_bytes_(std::exchange(other.mapped_bytes_, 0)) {}
  GrowingArray& operator=(GrowingArray&&) = delete;
  ~GrowingArray() {
    if (mapped_bytes_ == 0) return;
    munmap(data_, mapped_bytes_);
    memory_->release(usable_ * sizeof(T));
  }

  std::size_t size() const { return size_; }
  const T* data() const { return data_; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  const T& back() const { return data_[size_ - 1]; }

  void push_back(T value) {
    if (size_ == usable_) grow(size_ + 1);
    data_[size_++] = value;
  }
  void append(std::span<const T> values) {
    if (size_ + values.size() > usable_) grow(size_ + values.size());
    std::ranges::copy(values, data_ + size_);
    size_ += values.size();
  }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;

  void grow(std::size_t needed) {
    if (needed * sizeof(T) < huge_page && mapped_bytes_ == 0) {
      small_.resize(usable_ = std::max({needed, 2 * usable_, std::size_t{16}}));
      data_ = small_.data();
      return;
    }
    const std::size_t bytes = (needed * sizeof(T) / huge_page + 1) * huge_page;
    const std::size_t more_bytes = bytes - (mapped_bytes_ > 0 ? usable_ * sizeof(T) : 0);
    memory_->charge(more_bytes);
    if (bytes > mapped_bytes_) {
      void* const block = mapped_bytes_ > 0 ? mremap(data_, mapped_bytes_, 4 * bytes, MREMAP_MAYMOVE)
                                            : mmap(nullptr, 4 * bytes, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (block == MAP_FAILED) {
        memory_->release(more_bytes);
        throw std::bad_alloc();
      }
      madvise(block, 4 * bytes, MADV_HUGEPAGE);
      if (mapped_bytes_ == 0) std::copy_n(data_, size_, static_cast<T*>(block));
      small_.clear();
      small_.shrink_to_fit();
      data_ = static_cast<T*>(block);
      mapped_bytes_ = 4 * bytes;
    }
    usable_ = bytes / sizeof(T);
  }

  statespace::BoundedMemoryResource* memory_;
  Vector<T> small_;  // It holds the elements until they fill a huge page.
  T* data_ = nullptr;
  std::size_t size_ = 0, usable_ = 0, mapped_bytes_ = 0;
};

}  // namespace assay::numeric
