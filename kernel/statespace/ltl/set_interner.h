#pragma once

#include <map>

#include "kernel/statespace/bounded_memory_resource.h"
#include "kernel/statespace/state_storage.h"

/// Maps sets to dense ids, for automata whose states are sets.
namespace assay::statespace {

/// Numbers distinct sets in the order in which they are first seen. A set is given as a sorted list.
template <class Member>
class SetInterner {
 public:
  explicit SetInterner(BoundedMemoryResource& memory) : numbers_(&memory), sets_(&memory) {}

  NodeId size() const { return static_cast<NodeId>(sets_.size()); }
  std::span<const Member> operator[](NodeId number) const { return *sets_[number]; }
  NodeId intern(std::span<const Member> set) {
    const auto [entry, is_new] = numbers_.try_emplace({set.begin(), set.end()}, size());
    if (is_new) sets_.push_back(&entry->first);
    return entry->second;
  }

 private:
  std::pmr::map<std::pmr::vector<Member>, NodeId> numbers_;
  std::pmr::vector<const std::pmr::vector<Member>*> sets_;
};

}  // namespace assay::statespace
