#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <utility>

/// A cache that evicts the least recently used (LRU) value.
namespace assay {

/// It searches its keys one by one, so it suits a few values that are costly to make and to keep.
template <class Key, class Value>
class LruCache {
 public:
  /// The capacity must be at least 1.
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// Returns the value for the key, and calls `make` for it if the cache has none. The reference is valid
  /// until the value is evicted. If `make` throws, the cache stays as it was.
  template <class Make>
  Value& find_or_add(Key key, const Make& make) {
    if (const auto known = std::ranges::find(entries_, key, &Entry::first); known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
    } else {
      entries_.emplace_front(std::move(key), make());
      if (entries_.size() > capacity_) entries_.pop_back();
    }
    return entries_.front().second;
  }

 private:
  using Entry = std::pair<Key, Value>;

  std::size_t capacity_;
  std::list<Entry> entries_;  // The most recently used entry comes first.
};

}  // namespace assay
