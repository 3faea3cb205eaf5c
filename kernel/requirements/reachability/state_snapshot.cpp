#include "kernel/requirements/reachability/state_snapshot.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace assay::reachability {

StateSnapshot::StateSnapshot(ir::StateView state, const StateSnapshot* similar) {
  // This balances the size of the page table against that of a changed page.
  const auto page_size = std::max<std::size_t>(64, static_cast<std::size_t>(std::sqrt(state.size())));
  pages_.reserve((state.size() + page_size - 1) / page_size);
  for (std::size_t first = 0; first < state.size(); first += page_size) {
    const ir::StateView page = state.subspan(first, std::min(page_size, state.size() - first));
    const bool is_unchanged = similar != nullptr && std::memcmp(similar->pages_[pages_.size()]->data(),
                                                                page.data(), page.size_bytes()) == 0;
    pages_.push_back(is_unchanged ? similar->pages_[pages_.size()]
                                  : std::make_shared<const ir::State>(page.begin(), page.end()));
  }
}

void StateSnapshot::copy_to(ir::State& state) const {
  auto next = state.begin();
  for (const auto& page : pages_) next = std::ranges::copy(*page, next).out;
}

}  // namespace assay::reachability
