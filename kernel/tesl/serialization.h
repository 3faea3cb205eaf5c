#pragma once

#include "kernel/tesl/prefix_level.h"

/// Serializes what the coordinator and its workers exchange. Result files store the same format, so later
/// releases must still be able to read it.
namespace assay::tesl {

void write(VarintWriter& out, const InstantScenario& scenario);
void write(VarintWriter& out, const ConstraintSet& constraint_set);
void write(VarintWriter& out, const ExpansionRequest& request);
void write(VarintWriter& out, const ShardSuccessors& successors);
void write(VarintWriter& out, const Shard& shard);
void write(VarintWriter& out, const PrefixLevel& level);

InstantScenario read_scenario(VarintReader& in);
ConstraintSet read_recipe(VarintReader& in);
ExpansionRequest read_order(VarintReader& in);
ShardSuccessors read_harvest(VarintReader& in);
Shard read_shard(VarintReader& in);
PrefixLevel read_level(VarintReader& in);

template <class List, class Write>
void write_list(VarintWriter& out, const List& list, const Write& write_item) {
  out.varint(list.size());
  for (const auto& item : list) write_item(item);
}

template <class Read>
auto read_list(VarintReader& in, const Read& read_item) {
  std::vector<decltype(read_item())> list;
  for (std::uint64_t left = in.varint(); left > 0; --left) list.push_back(read_item());
  return list;
}

}  // namespace assay::tesl
