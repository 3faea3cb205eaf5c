#pragma once

#include <algorithm>
#include <functional>

namespace assay {

/// Stable, and with no allocation: for lists that are short or nearly in order.
template <class List, class Key>
void insertion_sort(List& list, const Key& key) {
  for (auto next = std::ranges::is_sorted_until(list, {}, key); next != list.end(); ++next)
    std::rotate(std::ranges::upper_bound(list.begin(), next, std::invoke(key, *next), {}, key), next,
                next + 1);
}

}  // namespace assay
