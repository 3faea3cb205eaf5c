#include "kernel/statespace/ltl/search_state.h"

#include <map>

namespace assay::statespace {

SearchCheckpoints::SearchCheckpoints(ShardedProduct& product, SearchState& state, CheckpointStore* store,
                                     const std::string& unit, const std::string& name)
    : product_(product),
      state_(state),
      log_(product.exchange(), store, unit, name),
      work_name_(unit + ' ' + name),
      written_nodes_(product.exchange().shard_count()),
      written_edges_(written_nodes_.size()),
      restored_headers_(written_nodes_.size()) {}

void SearchCheckpoints::append() {
  WordBuffer common;
  common.put(state_.progress);
  common.put(state_.fault.has_value());
  if (state_.fault) {
    common.put(state_.fault->source);
    common.put(state_.fault->choices);
  }
  written_transitions_ = product_.automaton().export_transitions(written_transitions_, common);

  const auto write_shard = [&](ShardId shard, WordBuffer& out) {
    const std::uint64_t edge_count = state_.graph.empty() ? 0 : state_.graph[shard].size();
    out.put(ShardHeader{state_.level[shard], state_.unchecked[shard], written_edges_[shard], edge_count});
    for (std::uint64_t& edge = written_edges_[shard]; edge < edge_count; ++edge)
      out.put(state_.graph[shard][edge]);
    const StateStorage& storage = product_[shard];
    storage.copy_records(written_nodes_[shard],
                         out.extend((storage.size() - written_nodes_[shard]) * (product_.key_size() + 1)));
    written_nodes_[shard] = storage.size();
  };
  log_.append(std::move(common), write_shard,
              {work_name_, state_.progress.statistics.transitions + state_.progress.checked_steps});
  since_last_ = {};
}

bool SearchCheckpoints::restore(std::uint64_t max_depth) {
  ShardExchange& exchange = product_.exchange();
  // For each file, maps the automaton state numbers in it to this member's.
  std::map<std::size_t, std::vector<NodeId>> automaton_states;
  const auto apply = [&](const ShardLog::Part& part) {
    WordReader common(part.common.words());
    state_.progress = common.get<SearchProgress>();
    if (common.get<bool>()) state_.fault = {common.get<GlobalNode>(), common.get<ir::DrawValues>()};
    product_.automaton().import_transitions(common.rest(), automaton_states[part.file]);
    while (state_.graph.size() < exchange.shard_count()) state_.graph.emplace_back(product_.memory());
    for (const auto& [shard, record] : part.shards) {
      WordReader in(record.words());
      restore_shard(shard, in, automaton_states[part.file]);
    }
  };
  const auto is_within_depth = [&](WordView common) {
    return WordReader(common).get<SearchProgress>().statistics.depth <= max_depth;
  };
  if (!log_.restore(apply, is_within_depth)) return false;
  exchange.for_each(exchange.own_shards(), UINT64_MAX,
                    [&](ShardId shard, unsigned) { product_[shard].rebuild_table(); });
  for (const ShardId shard : exchange.own_shards()) {
    state_.level.set(shard, restored_headers_[shard].level);
    state_.unchecked.set(shard, restored_headers_[shard].unchecked);
  }
  if (!state_.progress.is_checking_for_lasso) state_.graph.clear();
  return true;
}

void SearchCheckpoints::restore_shard(ShardId shard, WordReader& in,
                                      std::span<const NodeId> automaton_states) {
  const ShardHeader& header = restored_headers_[shard] = in.get<ShardHeader>();
  if (header.first_edge == 0) state_.graph[shard] = IncomingEdges(product_.memory());
  while (state_.graph[shard].size() < header.edge_count)
    state_.graph[shard].add(in.get<IncomingEdges::Edge>());
  written_edges_[shard] = header.edge_count;

  std::vector<PackedWord> records(in.rest().begin(), in.rest().end());
  product_.translate(records, product_.key_size() + 1, automaton_states);
  product_[shard].append_records(records);
  written_nodes_[shard] = product_[shard].size();
}

}  // namespace assay::statespace
