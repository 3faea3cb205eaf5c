#pragma once

#include "kernel/tesl/level.h"

/// Serializes what the coordinator and its workers exchange. Result files store the same format, so later
/// releases must still be able to read it.
namespace assay::tesl {

void write(Writer& out, const Scenario& scenario);
void write(Writer& out, const Recipe& recipe);
void write(Writer& out, const Order& order);
void write(Writer& out, const Harvest& harvest);
void write(Writer& out, const Shard& shard);
void write(Writer& out, const Level& level);

Scenario read_scenario(Reader& in);
Recipe read_recipe(Reader& in);
Order read_order(Reader& in);
Harvest read_harvest(Reader& in);
Shard read_shard(Reader& in);
Level read_level(Reader& in);

template <class List, class Write>
void write_list(Writer& out, const List& list, const Write& write_item) {
  out.count(list.size());
  for (const auto& item : list) write_item(item);
}

template <class Read>
auto read_list(Reader& in, const Read& read_item) {
  std::vector<decltype(read_item())> list;
  for (std::uint64_t left = in.count(); left > 0; --left) list.push_back(read_item());
  return list;
}

}  // namespace assay::tesl
