#include "kernel/explore/search.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel/explore/finiteness.h"
#include "kernel/explore/lasso.h"
#include "kernel/explore/obligations.h"

// The search goes level by level. Workers expand chunks of a level in parallel, and only read the storage.
// Then one thread inserts their candidates in chunk order, so nodes get the same ids on any number of
// threads.
namespace assay::explore {
namespace {

using logic::Limit;

/// A chunk is a range of nodes with about this many outgoing steps. A worker pauses, to have its candidates
/// stored, once it has four times as many.
constexpr std::uint64_t steps_per_chunk = 1U << 13U;
constexpr std::size_t prefetch_distance = 16;

/// The last step of a witness. Its target is not stored.
struct Ending {
  NodeId source;
  ir::Choices choices;
};

/// Expands one chunk of a BFS level, and buffers the successors as candidates for the storage.
class Scout {
 public:
  Scout(const Machine& machine, Guide& guide, const Store& store, const logic::Roots& roots)
      : expander(machine, guide, store),
        store_(store),
        roots_(roots),
        key_size_(machine.state().size() + 1) {}

  bool is_done() const { return witness || expander.is_done(); }

  void collect() {
    for (std::uint64_t round = 0; !is_done() && round < steps_per_chunk && count_ < 4 * steps_per_chunk;
         ++round)
      expander.advance([&](const Expander::Step& step) { take(step); });
  }

  /// Drops the candidates that are already stored. This runs in parallel, and saves the inserting thread most
  /// of its work.
  void sift() {
    std::size_t kept = 0;
    for_each_candidate([&](Words key, std::uint64_t hash, NodeId) {
      if (store_.find(key, hash)) return;
      std::copy_n(key.data(), key_size_ + 1, &records_[kept * (key_size_ + 1)]);
      hashes_[kept++] = hash;
    });
    count_ = kept;
  }

  void hand_in(Store& store) {
    for_each_candidate(
        [&](Words key, std::uint64_t hash, NodeId parent) { store.insert(key, hash, parent); });
    count_ = 0;
  }

  Expander expander;
  std::uint64_t steps = 0;
  std::optional<Ending> witness, fault;

 private:
  bool is_in_share(const Stepper::Successor& root) const {
    if (roots_.is_only_first && steps > 0) return false;
    return (root.is_fault ? 0 : hash_of(root.state, 1) % roots_.shares) == roots_.share;
  }

  void take(const Expander::Step& step) {
    const auto& [source, successor, reaction] = step;
    if (witness || (source == no_node && !is_in_share(successor))) return;
    ++steps;
    if (successor.is_fault ? reaction.is_met_at_fault : reaction.is_met) {
      witness = {source, expander.choices(step)};
    } else if (successor.is_fault) {
      if (!fault && reaction.minds_fault) fault = {source, expander.choices(step)};
    } else {
      for (const Edge& edge : reaction.edges) add_candidate(successor, edge.target, source);
    }
  }

  void add_candidate(const Stepper::Successor& successor, NodeId phase, NodeId parent) {
    if (count_ == hashes_.size()) {
      hashes_.resize(2 * count_ + lane_count);
      records_.resize(hashes_.size() * (key_size_ + 1));
    }
    Word* record = &records_[count_ * (key_size_ + 1)];
    for (std::size_t i = 0; i < successor.state.size(); ++i) record[i] = successor.state[i];
    record[key_size_ - 1] = phase;
    record[key_size_] = parent;
    const Words key(record, key_size_);
    const std::uint64_t hash = hash_of(key);
    // Many choices of a step often lead to the same successor, and then are consecutive in their lane.
    std::size_t& last = last_of_lane_[successor.lane];
    if (last < count_ && hashes_[last] == hash && starts_with(&records_[last * (key_size_ + 1)], key)) return;
    hashes_[last = count_++] = hash;
  }

  template <class Visit>
  void for_each_candidate(const Visit& visit) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (i + prefetch_distance < count_) store_.prefetch(hashes_[i + prefetch_distance]);
      const Word* record = &records_[i * (key_size_ + 1)];
      visit(Words(record, key_size_), hashes_[i], record[key_size_]);
    }
  }

  const Store& store_;
  const logic::Roots& roots_;
  std::size_t key_size_;
  std::vector<Word> records_;  // Each record is a key followed by its parent.
  std::vector<std::uint64_t> hashes_;
  std::size_t count_ = 0;
  std::array<std::size_t, lane_count> last_of_lane_{};
};

class Search {
 public:
  Search(const Machine& machine, Guide& guide, Loops loops, const Expedition& expedition, Meter& meter)
      : machine_(machine),
        guide_(guide),
        loops_(loops),
        roots_(expedition.roots),
        budget_(expedition.budget),
        team_(expedition.team),
        meter_(meter),
        store_(machine.state().size() + 1, meter) {
    add_scouts(1);
  }

  logic::Finding run() && {
    try {
      explore();
    } catch (const std::bad_alloc&) {
      found_.limit = Limit::Memory;
    }
    found_.coverage.states = store_.size();
    if (found_.witness) found_.limit = Limit::None;
    return std::move(found_);
  }

 private:
  bool is_over() const { return found_.witness || found_.limit != Limit::None; }

  void explore() {
    scouts_[0].expander.begin_at_start(roots_.values);
    scouts_[0].collect();
    gather(scouts_[0], found_.coverage.initial_states);
    // Look for accepting cycles at geometrically growing intervals, so that all checks together cost little
    // more than the last one.
    std::uint64_t next_stocktaking = 512;
    for (NodeId first = 0; !is_over();) {
      const NodeId end = store_.size();
      const bool is_last = ++found_.coverage.depth > budget_.depth.value_or(UINT64_MAX) || first == end;
      if (is_last || end >= next_stocktaking) {
        next_stocktaking = std::uint64_t{8} * end;
        look_for_lasso();
      }
      if (is_last && first < end && !is_over()) found_.limit = Limit::Depth;
      if (is_last) return;
      expand(std::exchange(first, end), end);
    }
  }

  void add_scouts(std::size_t wanted) {
    while (scouts_.size() < wanted) scouts_.emplace_back(machine_, guide_, store_, roots_);
  }

  void expand(NodeId first, NodeId end) {
    const std::uint64_t branching = first == 0 ? 32 : found_.coverage.transitions / first + 1;
    const auto chunk = static_cast<NodeId>(std::max<std::uint64_t>(steps_per_chunk / branching, lane_count));
    while (first < end && !is_over()) {
      const NodeId chunks = std::min((end - first - 1) / chunk + 1, team_ != nullptr ? team_->size() : 1);
      add_scouts(chunks);
      const auto send = [&](unsigned scout) {
        if (scout >= chunks) return;
        std::vector<NodeId> sources(std::min(chunk, end - first - scout * chunk));
        std::iota(sources.begin(), sources.end(), first + scout * chunk);
        scouts_[scout].expander.begin(std::move(sources));
        scouts_[scout].collect();
        if (chunks > 1) scouts_[scout].sift();
      };
      if (chunks > 1) {
        team_->run(send);
      } else {
        send(0);
      }
      for (NodeId scout = 0; scout < chunks && !is_over(); ++scout) {
        gather(scouts_[scout], found_.coverage.transitions);
        // This check also runs inside a level, because with a wide input one level can take hours.
        if (!is_over() && store_.size() >= next_look_for_unbounded_) look_for_unbounded();
      }
      first += std::min(chunks * chunk, end - first);
    }
  }

  /// Stores the worker's candidates, and resumes the worker until its chunk is finished.
  void gather(Scout& scout, std::uint64_t& steps) {
    for (const std::uint64_t before = steps;; scout.collect()) {
      steps = before + scout.steps;
      scout.hand_in(store_);
      found_.coverage.states = store_.size();
      budget_.report(found_.coverage);
      if (budget_.is_cancelled()) found_.limit = Limit::Cancelled;
      if (scout.is_done() || is_over()) break;
    }
    scout.steps = 0;
    if (scout.witness) found_.witness = run_to(*scout.witness, scout.expander);
    if (scout.fault && !found_.fault) found_.fault = run_to(*scout.fault, scout.expander);
  }

  logic::Witness run_to(const Ending& ending, Expander& expander) const {
    logic::Witness witness{expander.retrace(ending.source, roots_.values)};
    witness.steps.push_back(ending.choices);
    return witness;
  }

  void look_for_lasso() {
    if (loops_ == Loops::Ignored) return;
    found_.witness = find_lasso(store_, guide_, scouts_[0].expander, roots_.values, budget_, meter_);
    if (budget_.is_cancelled()) found_.limit = Limit::Cancelled;
  }

  void look_for_unbounded() {
    next_look_for_unbounded_ = std::uint64_t{4} * store_.size();
    const auto stride = static_cast<NodeId>(store_.size() / (8 * most_values) + 1);
    for (std::size_t place = 0; place < machine_.carried().size(); ++place) {
      if (!may_be_unbounded(machine_.model()[machine_.carried()[place]])) continue;
      std::vector<std::uint64_t> values;
      for (NodeId node = 0; node < store_.size(); node += stride)
        values.push_back(machine_.state().bits_of(place, store_.key(node).data()));
      std::ranges::sort(values);
      if (values.size() - std::ranges::unique(values).size() <= most_values) continue;
      found_.unbounded = machine_.carried()[place];
      found_.limit = Limit::Unbounded;
      return;
    }
  }

  const Machine& machine_;
  Guide& guide_;
  Loops loops_;
  const logic::Roots& roots_;
  const logic::Budget& budget_;
  ThreadTeam* team_;
  Meter& meter_;
  Store store_;
  std::deque<Scout> scouts_;
  logic::Finding found_;
  std::uint64_t next_look_for_unbounded_ = 2 * most_values;  // A number of states.
};

}  // namespace

logic::Finding search(const Machine& machine, Guide& guide, Loops loops, const Expedition& expedition,
                      Meter& meter) {
  return Search(machine, guide, loops, expedition, meter).run();
}

logic::Finding search(const logic::Problem& problem, const Machine& machine,
                      const Expedition& expedition) try {
  Meter meter(expedition.budget.memory);
  ObligationGuide guide(problem.tableau, machine.letter().size(), meter);
  logic::Finding found = search(
      machine, guide, problem.tableau.may_need_loop() ? Loops::Sought : Loops::Ignored, expedition, meter);
  const bool is_complete = !found.witness && found.limit == Limit::None;
  found.has_seen_all_faults =
      is_complete && (problem.tableau.has_patient_goal() || problem.speaks_of_fault());
  found.has_deadlock = is_complete && guide.has_seen_deadlock();
  return found;
} catch (const std::bad_alloc&) {
  return {.limit = Limit::Memory};
}

}  // namespace assay::explore
