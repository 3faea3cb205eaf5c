#pragma once

#include <algorithm>
#include <functional>

/// Binary insertion sort, for lists that are short or nearly sorted.
namespace assay {

/// Sorts by `key`. Unlike std::stable_sort, it is stable without allocating memory.
template <class List, class Key>
void insertion_sort(List& list, const Key& key) {
  for (auto next = std::ranges::is_sorted_until(list, {}, key); next != list.end(); ++next)
    std::rotate(std::ranges::upper_bound(list.begin(), next, std::invoke(key, *next), {}, key), next,
                next + 1);
}

}  // namespace assay
