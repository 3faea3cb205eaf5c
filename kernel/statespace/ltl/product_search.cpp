#include "kernel/statespace/ltl/product_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel/statespace/ltl/lasso.h"
#include "kernel/statespace/ltl/tableau_automaton.h"
#include "kernel/statespace/successors/finiteness.h"

// The search goes level by level. Workers expand chunks of a level in parallel, and only read the storage.
// Then one thread inserts their candidates in chunk order, so nodes get the same ids on any number of
// threads.
namespace assay::statespace {
namespace {

using logic::SearchLimit;

/// A chunk is a range of nodes with about this many outgoing steps. A worker pauses, to have its candidates
/// stored, once it has four times as many.
constexpr std::uint64_t steps_per_chunk = 1U << 13U;
constexpr std::size_t prefetch_distance = 16;

/// The last step of a witness. Its target is not stored.
struct FinalStep {
  NodeId source;
  ir::DrawValues choices;
};

/// Expands one chunk of a BFS level, and buffers the successors as candidates for the storage.
class BfsWorker {
 public:
  BfsWorker(const NextStateGenerator& generator, PropertyAutomaton& automaton, const StateStorage& storage,
            const logic::InitialStateFilter& initial_filter)
      : product(generator, automaton, storage),
        storage_(storage),
        initial_filter_(initial_filter),
        key_size_(generator.state_packing().size() + 1) {}

  bool is_done() const { return witness || product.is_done(); }

  void collect() {
    for (std::uint64_t round = 0; !is_done() && round < steps_per_chunk && count_ < 4 * steps_per_chunk;
         ++round)
      product.advance([&](const ProductGenerator::ProductStep& step) { process(step); });
  }

  /// Drops the candidates that are already stored. This runs in parallel, and saves the inserting thread most
  /// of its work.
  void drop_known() {
    std::size_t kept = 0;
    for_each_candidate([&](PackedWords key, std::uint64_t hash, NodeId) {
      if (storage_.find(key, hash)) return;
      std::copy_n(key.data(), key_size_ + 1, &records_[kept * (key_size_ + 1)]);
      hashes_[kept++] = hash;
    });
    count_ = kept;
  }

  void flush_to(StateStorage& storage) {
    for_each_candidate(
        [&](PackedWords key, std::uint64_t hash, NodeId parent) { storage.insert(key, hash, parent); });
    count_ = 0;
  }

  ProductGenerator product;
  std::uint64_t steps = 0;
  std::optional<FinalStep> witness, fault;

 private:
  bool is_in_partition(const SuccessorEnumerator::Successor& root) const {
    if (initial_filter_.first_state_only && steps > 0) return false;
    return (root.is_fault ? 0 : hash_of(root.state, 1) % initial_filter_.partition_count) ==
           initial_filter_.partition;
  }

  void process(const ProductGenerator::ProductStep& step) {
    const auto& [source, successor, transition] = step;
    if (witness || (source == no_node && !is_in_partition(successor))) return;
    ++steps;
    if (successor.is_fault ? transition.accepts_at_fault : transition.accepts) {
      witness = {source, product.choices(step)};
    } else if (successor.is_fault) {
      if (!fault && transition.reports_fault) fault = {source, product.choices(step)};
    } else {
      for (const BuchiEdge& edge : transition.edges) add_candidate(successor, edge.target, source);
    }
  }

  void add_candidate(const SuccessorEnumerator::Successor& successor, NodeId automaton_state, NodeId parent) {
    if (count_ == hashes_.size()) {
      hashes_.resize(2 * count_ + lane_count);
      records_.resize(hashes_.size() * (key_size_ + 1));
    }
    PackedWord* record = &records_[count_ * (key_size_ + 1)];
    for (std::size_t i = 0; i < successor.state.size(); ++i) record[i] = successor.state[i];
    record[key_size_ - 1] = automaton_state;
    record[key_size_] = parent;
    const PackedWords key(record, key_size_);
    const std::uint64_t hash = hash_of(key);
    // Many choices of a step often lead to the same successor, and then are consecutive in their lane.
    std::size_t& last = last_of_lane_[successor.lane];
    if (last < count_ && hashes_[last] == hash && starts_with(&records_[last * (key_size_ + 1)], key)) return;
    hashes_[last = count_++] = hash;
  }

  template <class Visit>
  void for_each_candidate(const Visit& visit) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (i + prefetch_distance < count_) storage_.prefetch(hashes_[i + prefetch_distance]);
      const PackedWord* record = &records_[i * (key_size_ + 1)];
      visit(PackedWords(record, key_size_), hashes_[i], record[key_size_]);
    }
  }

  const StateStorage& storage_;
  const logic::InitialStateFilter& initial_filter_;
  std::size_t key_size_;
  std::vector<PackedWord> records_;  // Each record is a key followed by its parent.
  std::vector<std::uint64_t> hashes_;
  std::size_t count_ = 0;
  std::array<std::size_t, lane_count> last_of_lane_{};
};

class ProductSearch {
 public:
  ProductSearch(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                LassoDetection lasso_detection, const ExplorationContext& context,
                BoundedMemoryResource& memory)
      : generator_(generator),
        automaton_(automaton),
        lasso_detection_(lasso_detection),
        initial_filter_(context.initial_filter),
        budget_(context.budget),
        team_(context.team),
        memory_(memory),
        storage_(generator.state_packing().size() + 1, memory) {
    add_workers(1);
  }

  logic::SearchResult run() && {
    try {
      explore();
    } catch (const std::bad_alloc&) {
      result_.limit = SearchLimit::Memory;
    }
    result_.statistics.states = storage_.size();
    if (result_.witness) result_.limit = SearchLimit::None;
    return std::move(result_);
  }

 private:
  bool is_finished() const { return result_.witness || result_.limit != SearchLimit::None; }

  void explore() {
    workers_[0].product.begin_initial(initial_filter_.fixed_values);
    workers_[0].collect();
    drain(workers_[0], result_.statistics.initial_states);
    // Look for accepting cycles at geometrically growing intervals, so that all checks together cost little
    // more than the last one.
    std::uint64_t next_lasso_check = 512;
    for (NodeId first = 0; !is_finished();) {
      const NodeId end = storage_.size();
      const bool is_last = ++result_.statistics.depth > budget_.depth.value_or(UINT64_MAX) || first == end;
      if (is_last || end >= next_lasso_check) {
        next_lasso_check = std::uint64_t{8} * end;
        check_for_lasso();
      }
      if (is_last && first < end && !is_finished()) result_.limit = SearchLimit::Depth;
      if (is_last) return;
      expand(std::exchange(first, end), end);
    }
  }

  void add_workers(std::size_t wanted) {
    while (workers_.size() < wanted) workers_.emplace_back(generator_, automaton_, storage_, initial_filter_);
  }

  void expand(NodeId first, NodeId end) {
    const std::uint64_t branching = first == 0 ? 32 : result_.statistics.transitions / first + 1;
    const auto chunk = static_cast<NodeId>(std::max<std::uint64_t>(steps_per_chunk / branching, lane_count));
    while (first < end && !is_finished()) {
      const NodeId chunks = std::min((end - first - 1) / chunk + 1, team_ != nullptr ? team_->size() : 1);
      add_workers(chunks);
      const auto run_chunk = [&](unsigned worker) {
        if (worker >= chunks) return;
        std::vector<NodeId> sources(std::min(chunk, end - first - worker * chunk));
        std::iota(sources.begin(), sources.end(), first + worker * chunk);
        workers_[worker].product.begin(std::move(sources));
        workers_[worker].collect();
        if (chunks > 1) workers_[worker].drop_known();
      };
      if (chunks > 1) {
        team_->run(run_chunk);
      } else {
        run_chunk(0);
      }
      for (NodeId worker = 0; worker < chunks && !is_finished(); ++worker) {
        drain(workers_[worker], result_.statistics.transitions);
        // This check also runs inside a level, because with a wide input one level can take hours.
        if (!is_finished() && storage_.size() >= next_unbounded_check_) check_for_unbounded();
      }
      first += std::min(chunks * chunk, end - first);
    }
  }

  /// Stores the worker's candidates, and resumes the worker until its chunk is finished.
  void drain(BfsWorker& worker, std::uint64_t& steps) {
    for (const std::uint64_t before = steps;; worker.collect()) {
      steps = before + worker.steps;
      worker.flush_to(storage_);
      result_.statistics.states = storage_.size();
      budget_.report_progress(result_.statistics);
      if (budget_.is_cancelled()) result_.limit = SearchLimit::Cancelled;
      if (worker.is_done() || is_finished()) break;
    }
    worker.steps = 0;
    if (worker.witness) result_.witness = witness_to(*worker.witness, worker.product);
    if (worker.fault && !result_.fault) result_.fault = witness_to(*worker.fault, worker.product);
  }

  logic::Witness witness_to(const FinalStep& final_step, ProductGenerator& product) const {
    logic::Witness witness{product.reconstruct_choices(final_step.source, initial_filter_.fixed_values)};
    witness.steps.push_back(final_step.choices);
    return witness;
  }

  void check_for_lasso() {
    if (lasso_detection_ == LassoDetection::Off) return;
    result_.witness =
        find_lasso(storage_, automaton_, workers_[0].product, initial_filter_.fixed_values, budget_, memory_);
    if (budget_.is_cancelled()) result_.limit = SearchLimit::Cancelled;
  }

  void check_for_unbounded() {
    next_unbounded_check_ = std::uint64_t{4} * storage_.size();
    const auto stride = static_cast<NodeId>(storage_.size() / (8 * max_distinct_values) + 1);
    for (std::size_t position = 0; position < generator_.carried().size(); ++position) {
      if (!may_be_unbounded(generator_.model()[generator_.carried()[position]])) continue;
      std::vector<std::uint64_t> values;
      for (NodeId node = 0; node < storage_.size(); node += stride)
        values.push_back(generator_.state_packing().bits_of(position, storage_.key(node).data()));
      std::ranges::sort(values);
      if (values.size() - std::ranges::unique(values).size() <= max_distinct_values) continue;
      result_.unbounded_variable = generator_.carried()[position];
      result_.limit = SearchLimit::Unbounded;
      return;
    }
  }

  const NextStateGenerator& generator_;
  PropertyAutomaton& automaton_;
  LassoDetection lasso_detection_;
  const logic::InitialStateFilter& initial_filter_;
  const logic::SearchBudget& budget_;
  ThreadTeam* team_;
  BoundedMemoryResource& memory_;
  StateStorage storage_;
  std::deque<BfsWorker> workers_;
  logic::SearchResult result_;
  std::uint64_t next_unbounded_check_ = 2 * max_distinct_values;  // A number of states.
};

}  // namespace

logic::SearchResult search(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                           LassoDetection lasso_detection, const ExplorationContext& context,
                           BoundedMemoryResource& memory) {
  return ProductSearch(generator, automaton, lasso_detection, context, memory).run();
}

logic::SearchResult search(const logic::SearchProblem& problem, const NextStateGenerator& generator,
                           const ExplorationContext& context) try {
  BoundedMemoryResource memory(context.budget.memory);
  TableauAutomaton automaton(problem.tableau, generator.letter_packing().size(), memory);
  logic::SearchResult result =
      search(generator, automaton, problem.tableau.may_need_loop() ? LassoDetection::On : LassoDetection::Off,
             context, memory);
  const bool is_complete = !result.witness && result.limit == SearchLimit::None;
  result.has_seen_all_faults =
      is_complete && (problem.tableau.goal_never_expires() || problem.mentions_fault());
  result.has_deadlock = is_complete && automaton.has_seen_deadlock();
  return result;
} catch (const std::bad_alloc&) {
  return {.limit = SearchLimit::Memory};
}

}  // namespace assay::statespace
