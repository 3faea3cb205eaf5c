#include "kernel/tesl/level.h"

#include <algorithm>

#include "kernel/base/checksum.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

struct Node {
  std::string_view state;
  std::uint64_t flags;
  Rational runs;
};

Node read_node(Reader& reader) { return {reader.text(), reader.count(), reader.number()}; }
void write_node(Writer writer, const Node& node) {
  writer.text(node.state).count(node.flags).number(node.runs);
}

/// A hash table with open addressing that merges successors with equal states. It keeps them in the order of
/// their first insertion.
class Gathering {
 public:
  struct Entry {
    Node node;
    std::uint64_t hash;
    std::uint64_t edge_count = 0;
    std::string edges;
  };

  explicit Gathering(bool keeps_all_edges) : keeps_all_edges_(keeps_all_edges) {}

  const std::vector<Entry>& entries() const { return entries_; }
  std::uint64_t bytes() const { return bytes_; }

  /// Returns the string to which the caller appends the node's edges, or null if they are not kept.
  std::string* add(const Node& node, std::uint64_t edge_count) {
    const std::uint64_t hash =
        checksum({reinterpret_cast<const std::uint8_t*>(node.state.data()), node.state.size()});
    if (2 * entries_.size() >= slots_.size()) grow();
    std::uint32_t* slot = first_slot(hash);
    while (*slot != 0 && (entries_[*slot - 1].hash != hash || entries_[*slot - 1].node.state != node.state))
      slot = next_slot(slot);
    const bool is_new = *slot == 0;
    if (is_new) {
      entries_.push_back({{keep(node.state), node.flags, 0}, hash});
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

  std::string_view keep(std::string_view state) {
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

std::uint64_t flags_of(const Stepper::Successor& successor) {
  return (successor.is_finished ? IsFinished : 0) | (successor.is_doubtful ? IsDoubtful : 0);
}

void add_node(Shard& shard, const Node& node, std::uint64_t edge_count, std::string_view edges) {
  write_node(Writer(shard.states), node);
  Writer(shard.history).count(node.flags).text(edges);
  const bool is_certain = (node.flags & IsDoubtful) == 0;
  const bool is_finished = (node.flags & IsFinished) != 0;
  shard.figures.add({1, edge_count, node.runs, is_finished ? node.runs : 0, is_certain ? 1U : 0U,
                     is_certain && is_finished ? 1U : 0U});
}

}  // namespace

/// Counts tick patterns by the subset construction. The same states occur in many sets of one level, so their
/// successors are cached.
class Expander::Counter {
 public:
  Counter(Stepper& stepper, Order order) : stepper_(stepper), order_(std::move(order)) {}

  bool serves(const Order& order, std::uint64_t memory) const {
    return order.rules.instant == order_.rules.instant && bytes_ < memory;
  }

  void expand(const Node& node, Gathering& into) {
    std::vector<Move> moves;
    for (Reader members(node.state); !members.is_done();)
      std::ranges::copy(moves_of(members.text()), std::back_inserter(moves));
    std::ranges::sort(moves);
    moves.erase(std::ranges::unique(moves).begin(), moves.end());
    split(moves, 0, node.runs, into);
  }

 private:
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
    stepper_.expand(
        state, order_.rules,
        [&](const Stepper::Successor& next) {
          const auto [number, is_unknown] = numbers_.try_emplace(
              order_.is_last ? std::to_string(flags_of(next)) : std::string(next.state), targets_.size());
          if (is_unknown) targets_.push_back({&number->first, flags_of(next)});
          Move& move = moves.emplace_back(Move{number->second});
          for (std::size_t i = 0; i < order_.counted.size(); ++i) {
            if (const char value = next.cube[order_.counted[i]]; value != free_value)
              (value == ticks ? move.ticking : move.absent) |= std::uint64_t{1} << i;
          }
          bytes_ += sizeof(Move) + (is_unknown ? next.state.size() + 100 : 0);
        },
        true);
    return moves;
  }

  /// Branches on whether the counted clock with index `clock` ticks. All of `moves` agree with one pattern of
  /// the earlier clocks.
  void split(const std::vector<Move>& moves, std::size_t clock, const Rational& patterns, Gathering& into) {
    if (moves.empty()) return;
    report_work(1 + moves.size() / 16);
    if (clock == order_.counted.size()) {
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

  void add_set(const std::vector<Move>& moves, const Rational& patterns, Gathering& into) {
    members_.clear();
    std::uint64_t flags = 0;
    for (const Move& move : moves) {
      const auto [state, own_flags] = targets_[move.target];
      if (members_.empty() || members_.back() != state) members_.push_back(state);
      flags |= own_flags;
    }
    std::ranges::sort(members_, [](const std::string* a, const std::string* b) { return *a < *b; });
    set_.clear();
    for (const std::string* member : members_) Writer(set_).text(*member);
    into.add({set_, flags, patterns}, 1);
  }

  Stepper& stepper_;
  Order order_;
  std::unordered_map<std::string, std::vector<Move>> moves_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<Target> targets_;
  std::uint64_t bytes_ = 0;
  std::vector<const std::string*> members_;
  std::string set_;
};

void Figures::add(const Figures& other) {
  *this = {states + other.states,
           edges + other.edges,
           runs + other.runs,
           finished_runs + other.finished_runs,
           certain_states + other.certain_states,
           certain_finished_states + other.certain_finished_states};
}

Expander::Expander(std::shared_ptr<const Model> model) : stepper_(std::move(model)) {}
Expander::~Expander() = default;

Level Expander::root(bool is_counting) const {
  std::string state = stepper_.initial();
  if (is_counting) Writer(state = {}).text(stepper_.initial());
  Level level{{Shard{}}};
  add_node(level.shards.front(), {state, IsFinished, 1}, 0, {});
  return level;
}

Harvest Expander::expand(const Order& order, std::uint32_t shard, std::string_view states,
                         std::uint64_t memory) {
  Harvest harvest;
  Gathering gathering(order.keeps_all_edges);
  Node node{};
  std::uint64_t place = 0;
  const Stepper::Visit take = [&](const Stepper::Successor& next) {
    if (harvest.score && next.score < *harvest.score) return;
    if (harvest.score != next.score) {
      harvest = {next.score};
      gathering = Gathering(order.keeps_all_edges);
    }
    harvest.ticks_until = harvest.ticks_until || std::ranges::any_of(order.rules.until, [&](Clock clock) {
                            return next.cube[clock] == ticks;
                          });
    if (std::string* edges = gathering.add({next.state, flags_of(next), node.runs}, 1))
      Writer(*edges).count(shard).count(place).text(next.cube).text(next.fates);
    if (gathering.bytes() > memory) throw std::bad_alloc();
  };
  for (Reader reader(states); !reader.is_done(); ++place) {
    node = read_node(reader);
    if (order.takes_only_finished && (node.flags & IsFinished) == 0) continue;
    if (order.counted.empty()) {
      stepper_.expand(node.state, order.rules, take);
      continue;
    }
    if (!counter_ || !counter_->serves(order, memory)) counter_ = std::make_unique<Counter>(stepper_, order);
    counter_->expand(node, gathering);
    if (gathering.bytes() > memory) throw std::bad_alloc();
  }
  harvest.pieces.resize(order.shards);
  for (const Gathering::Entry& entry : gathering.entries()) {
    Writer piece(harvest.pieces[entry.hash % order.shards]);
    write_node(piece, entry.node);
    piece.count(entry.edge_count).text(entry.edges);
  }
  return harvest;
}

bool keep_best(std::vector<Harvest>& harvests) {
  if (harvests.size() > 1) {
    const std::optional<Score> best = std::ranges::max_element(harvests, {}, &Harvest::score)->score;
    std::erase_if(harvests, [&](const Harvest& harvest) { return harvest.score != best; });
  }
  return std::ranges::any_of(harvests, &Harvest::ticks_until);
}

Shard merge(std::span<const std::string_view> pieces, bool keeps_all_edges) {
  Shard shard;
  Gathering gathering(keeps_all_edges);
  for (const std::string_view piece : pieces) {
    for (Reader reader(piece); !reader.is_done();) {
      const Node node = read_node(reader);
      report_work(1 + node.state.size() / 256);
      const std::uint64_t edge_count = reader.count();
      const std::string_view edges = reader.text();
      if (pieces.size() == 1) {
        add_node(shard, node, edge_count, edges);
      } else if (std::string* kept = gathering.add(node, edge_count)) {
        *kept += edges;
      }
    }
  }
  for (const Gathering::Entry& entry : gathering.entries())
    add_node(shard, entry.node, entry.edge_count, entry.edges);
  return shard;
}

Shard shard_of_one(std::string_view state, std::uint64_t flags, std::string_view cube,
                   std::string_view fates) {
  std::string edge;
  Writer(edge).count(0).count(0).text(cube).text(fates);
  Shard shard;
  add_node(shard, {state, flags, 1}, 1, edge);
  return shard;
}

Shard shard_of_node(const Level& level, std::uint64_t place, std::string_view cube, std::string_view fates) {
  for (const Shard& shard : level.shards) {
    for (Reader reader(shard.states); !reader.is_done();) {
      const Node node = read_node(reader);
      if (place-- == 0) return shard_of_one(node.state, node.flags, cube, fates);
    }
  }
  unreachable();
}

std::string_view first_cube_of(const Level& level) {
  const auto shard =
      std::ranges::find_if(level.shards, [](const Shard& one) { return !one.history.empty(); });
  Reader node(shard->history);
  node.count();
  Reader edge(node.text());
  edge.count();
  edge.count();
  return edge.text();
}

Level stuttered(const Level& level, bool takes_only_finished) {
  Level next;
  for (const Shard& old : level.shards) {
    Shard& shard = next.shards.emplace_back();
    std::uint64_t place = 0;
    for (Reader reader(old.states); !reader.is_done(); ++place) {
      const Node node = read_node(reader);
      std::string edge;
      Writer(edge).count(next.shards.size() - 1).count(place).text({}).text(stutter_fates);
      if (!takes_only_finished || (node.flags & IsFinished) != 0) add_node(shard, node, 1, edge);
    }
  }
  return next;
}

}  // namespace assay::tesl
