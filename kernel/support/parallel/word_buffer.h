#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernel/support/errors.h"

/// The messages and checkpoints of a distributed search are sequences of 32-bit words. All ranks run the same
/// build, so a trivially copyable value is sent as its raw bytes.
namespace assay {

using WordView = std::span<const std::uint32_t>;

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + 3) / 4; }

/// A growing array of words, into which values are serialised. Unlike std::vector, it does not zero its new
/// words, because that would slow a search down.
class WordBuffer {
 public:
  WordBuffer() = default;
  WordBuffer(WordBuffer&& other) noexcept { *this = std::move(other); }
  WordBuffer& operator=(WordBuffer&& other) noexcept {
    words_.swap(other.words_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~WordBuffer() = default;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::uint32_t* data() { return words_.get(); }
  std::span<std::uint32_t> words() { return {words_.get(), size_}; }
  WordView words() const { return {words_.get(), size_}; }

  /// Appends that many words, and returns them for the caller to fill in.
  std::uint32_t* extend(std::size_t count) {
    if (size_ + count > capacity_) [[unlikely]]
      reserve(std::max(size_ + count, 2 * capacity_));
    return words_.get() + std::exchange(size_, size_ + count);
  }
  void drop_last(std::size_t count) { size_ -= count; }
  /// Empties the buffer. It keeps its memory for reuse, unless the capacity is far larger than the last
  /// contents.
  void clear() {
    if (capacity_ > 16 * size_ + 65536) *this = {};
    size_ = 0;
  }

  void append(WordView more) { std::ranges::copy(more, extend(more.size())); }
  template <class T>
    requires std::is_trivially_copyable_v<T>
  void put(const T& value) {
    put_bytes(&value, sizeof(T));
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(values.size());
    for (const T& value : values) put(value);
  }
  void put_list(WordView list) {
    put(list.size());
    append(list);
  }
  void put_text(std::string_view text) {
    put(text.size());
    put_bytes(text.data(), text.size());
  }

 private:
  void put_bytes(const void* bytes, std::size_t count) {
    if (count == 0) return;
    std::uint32_t* place = extend(words_for(count));
    place[words_for(count) - 1] = 0;
    std::memcpy(place, bytes, count);
  }
  [[gnu::noinline]] void reserve(std::size_t capacity) {
    auto larger = std::make_unique_for_overwrite<std::uint32_t[]>(capacity);  // NOLINT(*-avoid-c-arrays)
    std::copy_n(words_.get(), size_, larger.get());
    words_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<std::uint32_t[]> words_;  // NOLINT(*-avoid-c-arrays)
  std::size_t size_ = 0, capacity_ = 0;
};

/// Reads what was put into a WordBuffer, in the same order.
class WordReader {
 public:
  explicit WordReader(WordView words) : rest_(words) {}

  bool at_end() const { return rest_.empty(); }
  WordView rest() const { return rest_; }

  WordView take(std::size_t count) {
    ensure(count <= rest_.size(), "a message of a search ends too soon");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }
  template <class T>
    requires std::is_trivially_copyable_v<T>
  T get() {
    T value{};
    std::memcpy(static_cast<void*>(&value), take(words_for(sizeof(T))).data(), sizeof(T));
    return value;
  }
  template <class Vector>
    requires std::is_same_v<Vector, std::vector<typename Vector::value_type>>
  Vector get() {
    Vector values(get<std::size_t>());
    for (auto& value : values) value = get<typename Vector::value_type>();
    return values;
  }
  WordView get_list() { return take(get<std::size_t>()); }
  std::string_view get_text() {
    const auto size = get<std::size_t>();
    return {reinterpret_cast<const char*>(take(words_for(size)).data()), size};
  }

 private:
  WordView rest_;
};

}  // namespace assay
