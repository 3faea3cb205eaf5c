#include "kernel/tesl/prefix_level.h"

#include <algorithm>

#include "kernel/support/checksum.h"
#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

struct LevelNode {
  std::string_view state;
  std::uint64_t flags;
  Rational runs;
};

LevelNode read_node(VarintReader& reader) { return {reader.text(), reader.varint(), reader.rational()}; }
void write_node(VarintWriter writer, const LevelNode& node) {
  writer.text(node.state).varint(node.flags).rational(node.runs);
}

/// A hash table with open addressing that merges successors with equal states. It keeps them in the order of
/// their first insertion.
class SuccessorTable {
 public:
  struct Entry {
    LevelNode node;
    std::uint64_t hash;
    std::uint64_t edge_count = 0;
    std::string edges;
  };

  explicit SuccessorTable(bool keeps_all_edges) : keeps_all_edges_(keeps_all_edges) {}

  const std::vector<Entry>& entries() const { return entries_; }
  std::uint64_t bytes() const { return bytes_; }

  /// Returns the string to which the caller appends the node's edges, or null if they are not kept.
  std::string* add(const LevelNode& node, std::uint64_t edge_count) {
    const std::uint64_t hash =
        checksum({reinterpret_cast<const std::uint8_t*>(node.state.data()), node.state.size()});
    if (2 * entries_.size() >= slots_.size()) grow();
    std::uint32_t* slot = first_slot(hash);
    while (*slot != 0 && (entries_[*slot - 1].hash != hash || entries_[*slot - 1].node.state != node.state))
      slot = next_slot(slot);
    const bool is_new = *slot == 0;
    if (is_new) {
      entries_.push_back({{copy_to_arena(node.state), node.flags, 0}, hash});
      *slot = static_cast<std::uint32_t>(entries_.size());
    }
    Entry& entry = entries_[*slot - 1];
    entry.node.runs = entry.node.runs + node.runs;
    entry.edge_count += edge_count;
    bytes_ += (is_new ? 2 * (node.state.size() + sizeof(Entry)) : 0) + (keeps_all_edges_ ? 64 : 0);
    return is_new || keeps_all_edges_ ? &entry.edges : nullptr;
  }

 private:
  // The low bits of a hash select the shard, so the table uses the high bits.
  std::uint32_t* first_slot(std::uint64_t hash) { return &slots_[(hash >> 32U) & (slots_.size() - 1)]; }
  std::uint32_t* next_slot(std::uint32_t* slot) { return slot == &slots_.back() ? slots_.data() : slot + 1; }

  void grow() {
    slots_.assign(std::max<std::size_t>(4 * slots_.size(), 8), 0);
    for (std::uint32_t i = 0; i < entries_.size(); ++i) {
      std::uint32_t* slot = first_slot(entries_[i].hash);
      while (*slot != 0) slot = next_slot(slot);
      *slot = i + 1;
    }
  }

  std::string_view copy_to_arena(std::string_view state) {
    if (blocks_.empty() || blocks_.back().size() + state.size() > blocks_.back().capacity())
      blocks_.emplace_back().reserve(
          std::max(state.size(), std::size_t{64} << std::min<std::size_t>(blocks_.size(), 12)));
    std::vector<char>& block = blocks_.back();
    block.insert(block.end(), state.begin(), state.end());
    return {block.data() + block.size() - state.size(), state.size()};
  }

  bool keeps_all_edges_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;
  std::vector<std::vector<char>> blocks_;  // An arena. No block outgrows its capacity, so views stay valid.
  std::uint64_t bytes_ = 0;
};

std::uint64_t flags_of(const TeslSuccessorGenerator::Successor& successor) {
  return (successor.is_finished ? IsFinished : 0) | (successor.is_uncertain ? IsUncertain : 0);
}

void add_node(Shard& shard, const LevelNode& node, std::uint64_t edge_count, std::string_view edges) {
  write_node(VarintWriter(shard.states), node);
  VarintWriter(shard.history).varint(node.flags).text(edges);
  const bool is_certain = (node.flags & IsUncertain) == 0;
  const bool is_finished = (node.flags & IsFinished) != 0;
  shard.statistics.add({1, edge_count, node.runs, is_finished ? node.runs : 0, is_certain ? 1U : 0U,
                        is_certain && is_finished ? 1U : 0U});
}

}  // namespace

/// Counts tick patterns by the subset construction. The same states occur in many sets of one level, so their
/// successors are cached.
class ShardExpander::PatternCounter {
 public:
  PatternCounter(TeslSuccessorGenerator& generator, ExpansionRequest request)
      : generator_(generator), request_(std::move(request)) {}

  bool is_reusable_for(const ExpansionRequest& request, std::uint64_t memory) const {
    return request.rules.instant == request_.rules.instant && bytes_ < memory;
  }

  void expand(const LevelNode& node, SuccessorTable& into) {
    std::vector<Move> moves;
    for (VarintReader members(node.state); !members.at_end();)
      std::ranges::copy(moves_of(members.text()), std::back_inserter(moves));
    std::ranges::sort(moves);
    moves.erase(std::ranges::unique(moves).begin(), moves.end());
    split(moves, 0, node.runs, into);
  }

 private:
  /// A transition to the state `targets_[target]`. Bit i of `ticking` or `absent` is set if the i-th counted
  /// clock must tick, or must not.
  struct Move {
    std::uint32_t target;
    std::uint64_t ticking, absent;

    auto operator<=>(const Move&) const = default;
  };
  struct Target {
    const std::string* state;
    std::uint64_t flags;
  };

  const std::vector<Move>& moves_of(std::string_view state) {
    const auto [entry, is_new] = moves_.try_emplace(std::string(state));
    std::vector<Move>& moves = entry->second;
    if (!is_new) return moves;
    generator_.expand(
        state, request_.rules,
        [&](const TeslSuccessorGenerator::Successor& next) {
          const auto [number, is_new_target] = target_indices_.try_emplace(
              request_.is_last ? std::to_string(flags_of(next)) : std::string(next.state), targets_.size());
          if (is_new_target) targets_.push_back({&number->first, flags_of(next)});
          Move& move = moves.emplace_back(Move{number->second});
          for (std::size_t i = 0; i < request_.counted_clocks.size(); ++i) {
            if (const char value = next.cube[request_.counted_clocks[i]]; value != tick_free)
              (value == tick_present ? move.ticking : move.absent) |= std::uint64_t{1} << i;
          }
          bytes_ += sizeof(Move) + (is_new_target ? next.state.size() + 100 : 0);
        },
        true);
    return moves;
  }

  /// Branches on whether the counted clock with index `clock` ticks. All of `moves` agree with one pattern of
  /// the earlier clocks.
  void split(const std::vector<Move>& moves, std::size_t clock, const Rational& patterns,
             SuccessorTable& into) {
    if (moves.empty()) return;
    report_work(1 + moves.size() / 16);
    if (clock == request_.counted_clocks.size()) {
      add_set(moves, patterns, into);
      return;
    }
    const std::uint64_t bit = std::uint64_t{1} << clock;
    if (std::ranges::none_of(moves,
                             [&](const Move& move) { return ((move.ticking | move.absent) & bit) != 0; })) {
      split(moves, clock + 1, patterns + patterns, into);
      return;
    }
    std::vector<Move> agreeing;
    for (const auto contrary : {&Move::ticking, &Move::absent}) {
      agreeing.clear();
      std::ranges::copy_if(moves, std::back_inserter(agreeing),
                           [&](const Move& move) { return (move.*contrary & bit) == 0; });
      split(agreeing, clock + 1, patterns, into);
    }
  }

  void add_set(const std::vector<Move>& moves, const Rational& patterns, SuccessorTable& into) {
    members_.clear();
    std::uint64_t flags = 0;
    for (const Move& move : moves) {
      const auto [state, own_flags] = targets_[move.target];
      if (members_.empty() || members_.back() != state) members_.push_back(state);
      flags |= own_flags;
    }
    std::ranges::sort(members_, [](const std::string* a, const std::string* b) { return *a < *b; });
    set_.clear();
    for (const std::string* member : members_) VarintWriter(set_).text(*member);
    into.add({set_, flags, patterns}, 1);
  }

  TeslSuccessorGenerator& generator_;
  ExpansionRequest request_;
  std::unordered_map<std::string, std::vector<Move>> moves_;
  std::unordered_map<std::string, std::uint32_t> target_indices_;
  std::vector<Target> targets_;
  std::uint64_t bytes_ = 0;
  std::vector<const std::string*> members_;
  std::string set_;
};

void LevelStatistics::add(const LevelStatistics& other) {
  *this = {states + other.states,
           edges + other.edges,
           runs + other.runs,
           finished_runs + other.finished_runs,
           certain_states + other.certain_states,
           certain_finished_states + other.certain_finished_states};
}

ShardExpander::ShardExpander(std::shared_ptr<const TeslModel> model) : generator_(std::move(model)) {}
ShardExpander::~ShardExpander() = default;

PrefixLevel ShardExpander::root(bool is_counting) const {
  std::string state = generator_.initial();
  if (is_counting) VarintWriter(state = {}).text(generator_.initial());
  PrefixLevel level{{Shard{}}};
  add_node(level.shards.front(), {state, IsFinished, 1}, 0, {});
  return level;
}

ShardSuccessors ShardExpander::expand(const ExpansionRequest& request, std::uint32_t shard,
                                      std::string_view states, std::uint64_t memory) {
  ShardSuccessors successors;
  SuccessorTable table(request.keeps_all_edges);
  LevelNode node{};
  std::uint64_t node_index = 0;
  const TeslSuccessorGenerator::Visit add_successor = [&](const TeslSuccessorGenerator::Successor& next) {
    if (successors.score && next.score < *successors.score) return;
    if (successors.score != next.score) {
      successors = {next.score};
      table = SuccessorTable(request.keeps_all_edges);
    }
    successors.until_clock_ticked =
        successors.until_clock_ticked || std::ranges::any_of(request.rules.until, [&](ClockId clock) {
          return next.cube[clock] == tick_present;
        });
    if (std::string* edges = table.add({next.state, flags_of(next), node.runs}, 1))
      VarintWriter(*edges).varint(shard).varint(node_index).text(next.cube).text(next.tick_outcomes);
    if (table.bytes() > memory) throw std::bad_alloc();
  };
  for (VarintReader reader(states); !reader.at_end(); ++node_index) {
    node = read_node(reader);
    if (request.expands_only_finished && (node.flags & IsFinished) == 0) continue;
    if (request.counted_clocks.empty()) {
      generator_.expand(node.state, request.rules, add_successor);
      continue;
    }
    if (!counter_ || !counter_->is_reusable_for(request, memory))
      counter_ = std::make_unique<PatternCounter>(generator_, request);
    counter_->expand(node, table);
    if (table.bytes() > memory) throw std::bad_alloc();
  }
  successors.pieces.resize(request.shard_count);
  for (const SuccessorTable::Entry& entry : table.entries()) {
    VarintWriter piece(successors.pieces[entry.hash % request.shard_count]);
    write_node(piece, entry.node);
    piece.varint(entry.edge_count).text(entry.edges);
  }
  return successors;
}

bool keep_best_scores(std::vector<ShardSuccessors>& all_successors) {
  if (all_successors.size() > 1) {
    const std::optional<PolicyScore> best =
        std::ranges::max_element(all_successors, {}, &ShardSuccessors::score)->score;
    std::erase_if(all_successors,
                  [&](const ShardSuccessors& successors) { return successors.score != best; });
  }
  return std::ranges::any_of(all_successors, &ShardSuccessors::until_clock_ticked);
}

Shard merge_shard(std::span<const ShardSuccessors> all_successors, std::size_t number, bool keeps_all_edges) {
  Shard shard;
  SuccessorTable table(keeps_all_edges);
  for (const ShardSuccessors& successors : all_successors) {
    for (VarintReader reader(successors.pieces[number]); !reader.at_end();) {
      const LevelNode node = read_node(reader);
      report_work(1 + node.state.size() / 256);
      const std::uint64_t edge_count = reader.varint();
      const std::string_view edges = reader.text();
      if (all_successors.size() == 1) {
        add_node(shard, node, edge_count, edges);
      } else if (std::string* kept = table.add(node, edge_count)) {
        *kept += edges;
      }
    }
  }
  for (const SuccessorTable::Entry& entry : table.entries())
    add_node(shard, entry.node, entry.edge_count, entry.edges);
  return shard;
}

Shard single_node_shard(std::string_view state, std::uint64_t flags, std::string_view cube,
                        std::string_view tick_outcomes) {
  std::string edge;
  VarintWriter(edge).varint(0).varint(0).text(cube).text(tick_outcomes);
  Shard shard;
  add_node(shard, {state, flags, 1}, 1, edge);
  return shard;
}

Shard copy_node_to_shard(const PrefixLevel& level, std::uint64_t node_index, std::string_view cube,
                         std::string_view tick_outcomes) {
  for (const Shard& shard : level.shards) {
    for (VarintReader reader(shard.states); !reader.at_end();) {
      const LevelNode node = read_node(reader);
      if (node_index-- == 0) return single_node_shard(node.state, node.flags, cube, tick_outcomes);
    }
  }
  unreachable();
}

std::string_view first_cube_of(const PrefixLevel& level) {
  const auto shard =
      std::ranges::find_if(level.shards, [](const Shard& one) { return !one.history.empty(); });
  VarintReader node(shard->history);
  node.varint();
  VarintReader edge(node.text());
  edge.varint();
  edge.varint();
  return edge.text();
}

PrefixLevel stutter_level(const PrefixLevel& level, bool expands_only_finished) {
  PrefixLevel next;
  for (const Shard& old : level.shards) {
    Shard& shard = next.shards.emplace_back();
    std::uint64_t node_index = 0;
    for (VarintReader reader(old.states); !reader.at_end(); ++node_index) {
      const LevelNode node = read_node(reader);
      std::string edge;
      VarintWriter(edge).varint(next.shards.size() - 1).varint(node_index).text({}).text(stutter_outcomes);
      if (!expands_only_finished || (node.flags & IsFinished) != 0) add_node(shard, node, 1, edge);
    }
  }
  return next;
}

}  // namespace assay::tesl
