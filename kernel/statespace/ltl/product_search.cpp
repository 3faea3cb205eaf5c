#include "kernel/statespace/ltl/product_search.h"

#include <algorithm>
#include <utility>

#include "kernel/statespace/ltl/lasso.h"
#include "kernel/statespace/ltl/search_state.h"
#include "kernel/statespace/ltl/tableau_automaton.h"
#include "kernel/statespace/ltl/unbounded_variables.h"

// The search goes level by level (a *level* is the set of nodes at one depth), and through a level in rounds.
// In a round, each shard expands a chunk of its nodes and sends the successors to their shards, which store
// the new ones. The members then add up their counts, so they all make the same decision about what comes
// next.
//
// Most searches are small, and would only be slowed down by shards and messages. So each member first
// searches alone, with one shard. If that search grows large, the group starts again with all shards.
namespace assay::statespace {
namespace {

using logic::SearchLimit;
using ProductStep = ProductGenerator::ProductStep;

// A search is large once it is past one of these. Each stands for some hundredths of a second.
constexpr std::uint64_t max_small_nodes = 1U << 17U, max_small_words = 1U << 21U, max_small_steps = 1U << 22U;
/// Rounds with fewer steps take longer in a group than alone.
constexpr std::uint64_t min_steps_for_group = 1U << 14U;

/// Stores the records that are new. Each is a key and a parent.
void insert_all(StateStorage& storage, PackedWords records, std::size_t key_size) {
  storage.for_each_key(records, key_size + 1,
                       [&](PackedWords key, std::uint64_t hash) { storage.insert(key, hash, *key.end()); });
}

class ProductSearch {
 public:
  /// `resources` is null for a search with one shard.
  ProductSearch(ShardedProduct& product, LassoDetection lasso_detection, const ExplorationContext& context,
                const SearchResources* resources)
      : product_(product),
        exchange_(product.exchange()),
        lasso_detection_(lasso_detection),
        context_(context),
        resources_(resources),
        checkpoints_(product, state_, resources != nullptr ? resources->group.checkpoints : nullptr,
                     resources != nullptr ? resources->unit : "",
                     context.name + (context.initial_filter.first_state_only ? "-first" : "")) {}

  /// Returns nothing if the search should start again with all shards.
  std::optional<logic::SearchResult> run() && {
    try {
      explore();
    } catch (const GroupCancelled&) {
      result_.limit = SearchLimit::Cancelled;
    } catch (const GroupOutOfMemory&) {
      result_.limit = SearchLimit::Memory;
    }
    if (has_outgrown_one_shard_) return std::nullopt;
    result_.statistics = statistics_;
    if (exchange_.member_count() == 1) result_.statistics.states = product_.own_node_count();
    if (result_.witness) result_.limit = SearchLimit::None;
    return std::move(result_);
  }

 private:
  /// What one thread has seen since the last exchange. Of its witnesses and faults, it keeps the first.
  struct alignas(64) ThreadResults {
    std::uint64_t steps = 0;
    std::optional<FinalStep> witness, fault;
  };
  /// The counts that the members add up after each exchange. `Left` counts the nodes that remain in the
  /// frontier, `Paused` the members with an unfinished chunk, and `NotDue` those that need no checkpoint yet.
  enum Total : std::uint8_t { Steps, NewNodes, Left, Paused, Bytes, Witnesses, Faults, NotDue, TotalCount };
  using Totals = std::array<std::uint64_t, TotalCount>;

  bool is_finished() const {
    return result_.witness || result_.limit != SearchLimit::None || has_outgrown_one_shard_;
  }
  bool is_past_depth() const { return statistics_.depth > context_.budget.depth.value_or(UINT64_MAX); }

  void explore() {
    least_memory_ = exchange_.minimum(context_.budget.memory);
    if (resources_ != nullptr && checkpoints_.restore(context_.budget.depth.value_or(UINT64_MAX))) {
      resume();
    } else {
      expander_.begin_initial();
      finish_round({product_, 0, 1, 1}, statistics_.initial_states);
      if (!is_finished()) begin_level();
    }
    while (!is_finished()) {
      if (progress_.is_checking_for_lasso) {
        check_for_lasso();
      } else if (progress_.level_size == 0) {
        return;
      } else if (is_past_depth()) {
        result_.limit = SearchLimit::Depth;
      } else if (progress_.unexpanded == 0) {
        begin_level();
      } else {
        expand_next_nodes();
      }
    }
  }

  void resume() {
    // A member has read only its own files, and must also know the transitions in the others.
    product_.exchange_records(product_.key_size(), [](ShardId, PackedWords) {});
    exchange_.share({});
    for (const ShardId shard : exchange_.own_shards()) note_growth(shard);
    if (state_.fault) result_.fault = witness_to(*state_.fault);
  }

  /// Returns the number of nodes that the shard has gained since the last call.
  NodeId note_growth(ShardId shard) {
    const NodeId size = product_[shard].size();
    const NodeId known = std::exchange(known_sizes_[shard], size);
    if (size > state_.level[shard].end && known <= state_.level[shard].end) grown_shards_.push_back(shard);
    return size - known;
  }

  void begin_level() {
    sort_shards(grown_shards_);
    for (const ShardId shard : grown_shards_)
      state_.level.set(shard, {state_.level[shard].end, product_[shard].size()});
    grown_shards_.clear();
    const std::uint64_t expanded = progress_.expanded += progress_.level_size;
    progress_.level_size = progress_.unexpanded = statistics_.states - expanded;
    progress_.branching = expanded == 0 ? 32 : statistics_.transitions / expanded + 1;
    ++statistics_.depth;

    // Look for accepting cycles at geometrically growing intervals, so that all checks together cost little
    // more than the last one.
    const bool is_last = is_past_depth() || progress_.level_size == 0;
    if (lasso_detection_ == LassoDetection::Off ||
        (!is_last && statistics_.states < progress_.next_lasso_check))
      return;
    progress_.next_lasso_check = 8 * statistics_.states;
    progress_.is_checking_for_lasso = true;
    // With checkpoints, the check leaves out the new level. Generating its steps would add transitions to the
    // automaton, and a resumed search must find the automaton unchanged.
    const bool includes_level = resources_ == nullptr;
    progress_.unchecked = includes_level ? statistics_.states : expanded;
    for (const ShardId shard : exchange_.own_shards())
      state_.unchecked.set(shard, {0, includes_level ? product_[shard].size() : state_.level[shard].next});
  }

  void expand_next_nodes() {
    const RoundPlan plan(product_, statistics_.states, progress_.branching, progress_.unexpanded);
    expander_.begin_round(state_.level, plan);
    const Totals totals = finish_round(plan, statistics_.transitions);
    progress_.unexpanded = totals[Left];
    // This check also runs inside a level, because with an input of many values one level can take hours.
    if (!is_finished() && statistics_.states >= progress_.next_unbounded_check) {
      progress_.next_unbounded_check = 4 * statistics_.states;
      result_.unbounded_variable = find_unbounded_variable(product_, statistics_.states);
      if (result_.unbounded_variable) result_.limit = SearchLimit::Unbounded;
    }
    end_round(plan, totals);
  }

  /// Advances the chunks of the round, and stores their successors, until all chunks are finished.
  Totals finish_round(const RoundPlan& plan, std::uint64_t& steps) {
    Totals totals{};
    do {
      expander_.advance(plan, [&](unsigned thread, ChunkExpansion& expansion, const ProductStep& step) {
        visit(thread_results_[thread], expansion, step);
      });
      product_.exchange_records(product_.key_size() + 1, [&](ShardId shard, PackedWords records) {
        insert_all(product_[shard], records, product_.key_size());
      });
      std::uint64_t new_nodes = 0;
      for (const ShardId shard : exchange_.receivers()) new_nodes += note_growth(shard);
      totals = sum_over_members(state_.level, new_nodes);
      steps += totals[Steps];
      statistics_.states += totals[NewNodes];
      if (totals[Witnesses] > 0) result_.witness = witness_to(take_first(&ThreadResults::witness));
      if (totals[Faults] > 0)
        result_.fault = witness_to(state_.fault.emplace(take_first(&ThreadResults::fault)));
      check_limits(totals);
    } while (totals[Paused] > 0 && !is_finished());
    return totals;
  }

  void visit(ThreadResults& thread_results, ChunkExpansion& expansion, const ProductStep& step) const {
    const auto& [source, successor, transition] = step;
    if (expansion.is_stopped() || (source == nullptr && !is_in_partition(successor, thread_results))) return;
    ++thread_results.steps;
    if (successor.is_fault ? transition.accepts_at_fault : transition.accepts) {
      if (!thread_results.witness)
        thread_results.witness = {expansion.source_of(step), expansion.choices(step)};
      expansion.stop();
    } else if (successor.is_fault) {
      if (!state_.fault && !thread_results.fault && transition.reports_fault)
        thread_results.fault = {expansion.source_of(step), expansion.choices(step)};
    } else {
      const std::array parent{ShardedProduct::parent_hint(expansion.source_of(step))};
      for (const BuchiEdge& edge : transition.edges) expansion.send<0>(successor, edge.target, parent);
    }
  }

  bool is_in_partition(const SuccessorEnumerator::Successor& root,
                       const ThreadResults& thread_results) const {
    const logic::InitialStateFilter& filter = context_.initial_filter;
    if (filter.first_state_only && statistics_.initial_states + thread_results.steps > 0) return false;
    return (root.is_fault ? 0 : hash_of(root.state, 1) % filter.partition_count) == filter.partition;
  }

  Totals sum_over_members(const Frontier& frontier, std::uint64_t new_nodes) {
    Totals totals{0,
                  new_nodes,
                  frontier.size(),
                  expander_.is_paused() ? 1U : 0U,
                  product_.memory().used(),
                  0,
                  0,
                  checkpoints_.is_due() ? 0U : 1U};
    for (ThreadResults& thread_results : thread_results_) {
      totals[Steps] += std::exchange(thread_results.steps, 0);
      totals[Witnesses] += thread_results.witness ? 1 : 0;
      totals[Faults] += thread_results.fault ? 1 : 0;
    }
    exchange_.sum(totals);
    return totals;
  }

  /// Returns what the first chunk has found. Members and threads are in the order of their chunks.
  FinalStep take_first(std::optional<FinalStep> ThreadResults::* kind) {
    WordBuffer own;
    for (ThreadResults& thread_results : thread_results_) {
      if (const std::optional<FinalStep> step = std::exchange(thread_results.*kind, std::nullopt);
          step && own.empty()) {
        own.put(step->source);
        own.put(step->choices);
      }
    }
    exchange_.share(own.words());
    WordReader first(exchange_.first_header());
    return {first.get<GlobalNode>(), first.get<ir::DrawValues>()};
  }

  logic::Witness witness_to(const FinalStep& final_step) {
    logic::Witness witness{product_.choices_to(final_step.source)};
    witness.steps.push_back(final_step.choices);
    return witness;
  }

  void check_limits(const Totals& totals) {
    context_.budget.report_progress(statistics_);
    if (resources_ != nullptr) {
      // A search that can be split by its initial states must be split in a group too, or its counts would
      // differ.
      const bool cannot_be_split = statistics_.depth > 0 && statistics_.initial_states < 2 &&
                                   !context_.initial_filter.first_state_only;
      if (!resources_->pools_memory && !cannot_be_split && totals[Bytes] > least_memory_)
        result_.limit = SearchLimit::Memory;
    } else if (context_.budget.is_cancelled()) {
      result_.limit = SearchLimit::Cancelled;
    } else if (context_.resources != nullptr && !result_.witness) {
      has_outgrown_one_shard_ =
          statistics_.states > std::min(max_small_nodes, max_small_words / product_.key_size()) ||
          statistics_.initial_states + statistics_.transitions > max_small_steps;
    }
  }

  void end_round(const RoundPlan& plan, const Totals& totals) {
    if (resources_ == nullptr || is_finished()) return;
    // No checkpoint is written past the depth limit. A search with a larger limit would not make the lasso
    // check of the last level, so it could not resume from there.
    if (totals[NotDue] == 0 && !is_past_depth()) exchange_.guard([&] { checkpoints_.append(); });
    if (plan.expected_steps >= min_steps_for_group * exchange_.member_count())
      resources_->group.request_workers();
  }

  /// The search stores no edges, so this generates again those that an accepting cycle could use. The
  /// automaton's own components rule out most of them. For `G !bad` under a fairness assumption, they rule
  /// out all edges before the bad state.
  void check_for_lasso() {
    ComponentMap components(&product_.memory());
    exchange_.guard([&] {
      components = accepting_components(product_.automaton().graph(), product_.memory());
      while (state_.graph.size() < exchange_.shard_count()) state_.graph.emplace_back(product_.memory());
    });
    exchange_.share({});
    if (std::ranges::any_of(components, [](NodeId component) { return component != no_node; })) {
      while (progress_.unchecked > 0 && !is_finished()) generate_next_edges(components);
      if (!is_finished()) result_.witness = find_lasso(product_, state_.graph);
    }
    progress_.is_checking_for_lasso = false;
    state_.unchecked = Frontier(exchange_.shard_count());
    state_.graph.clear();
    checkpoints_.forget_graph();
  }

  void generate_next_edges(const ComponentMap& components) {
    const std::size_t key_size = product_.key_size();
    const auto send_edges = [&](unsigned thread, ChunkExpansion& expansion, const ProductStep& step) {
      ++thread_results_[thread].steps;
      const GlobalNode source = expansion.source_of(step);
      for (const auto& [target, postponed] : step.transition.edges) {
        if (!step.successor.is_fault && target < components.size() &&
            components[target] == components[step.source[key_size - 1]])
          expansion.send<3>(step.successor, target, std::array{source.shard, source.index, postponed});
      }
    };
    const auto store_edges = [&](ShardId shard, PackedWords records) {
      product_[shard].for_each_key(records, key_size + 3, [&](PackedWords key, std::uint64_t hash) {
        const std::optional<NodeId> target = product_[shard].find(key, hash);
        const IncomingEdges::Edge edge{{key.end()[0], key.end()[1]}, target.value_or(no_node), key.end()[2]};
        if (target && !state_.graph[shard].was_just_added(edge)) state_.graph[shard].add(edge);
      });
    };
    const RoundPlan plan(product_, statistics_.states, progress_.branching, progress_.unchecked);
    expander_.begin_round(state_.unchecked, plan, components);
    Totals totals{};
    do {
      expander_.advance(plan, send_edges);
      product_.exchange_records(key_size + 3, store_edges);
      totals = sum_over_members(state_.unchecked, 0);
      progress_.checked_steps += totals[Steps];
      check_limits(totals);
    } while (totals[Paused] > 0 && !is_finished());
    progress_.unchecked = totals[Left];
    end_round(plan, totals);
  }

  ShardedProduct& product_;
  ShardExchange& exchange_;
  LassoDetection lasso_detection_;
  const ExplorationContext& context_;
  const SearchResources* resources_;
  SearchState state_{exchange_.shard_count()};
  SearchProgress& progress_ = state_.progress;
  logic::SearchStatistics& statistics_ = progress_.statistics;
  SearchCheckpoints checkpoints_;
  ProductExpander expander_{product_};
  std::vector<ThreadResults> thread_results_{exchange_.thread_count()};
  std::vector<NodeId> known_sizes_ = std::vector<NodeId>(exchange_.shard_count());
  std::vector<ShardId> grown_shards_;  // Those with nodes of the next level.
  logic::SearchResult result_;
  // The smallest memory budget of any member, so that all members decide alike.
  std::uint64_t least_memory_ = 0;
  bool has_outgrown_one_shard_ = false;
};

}  // namespace

logic::SearchResult search(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                           LassoDetection lasso_detection, const ExplorationContext& context,
                           BoundedMemoryResource& memory) {
  const auto search_with = [&](const SearchResources* resources) -> std::optional<logic::SearchResult> {
    ShardExchange exchange(resources != nullptr ? max_shard_count : 1,
                           resources != nullptr ? resources->group.communicator : nullptr,
                           resources != nullptr ? resources->team : nullptr, *context.budget.cancelled);
    try {
      ShardedProduct product(generator, automaton, context.initial_filter.fixed_values, exchange, memory);
      return ProductSearch(product, lasso_detection, context, resources).run();
    } catch (const GroupCancelled&) {
      return {{.limit = SearchLimit::Cancelled}};
    } catch (const GroupOutOfMemory&) {
      return {{.limit = SearchLimit::Memory}};
    }
  };
  const std::optional<logic::SearchResult> small = search_with(nullptr);
  // The members must agree on whether to go on, although one of them may have been cancelled, or have less
  // memory.
  if (context.resources == nullptr || context.resources->group.communicator == nullptr)
    return small ? *small : *search_with(context.resources);
  try {
    ShardExchange group(max_shard_count, context.resources->group.communicator, nullptr,
                        *context.budget.cancelled);
    if (group.sum(!small || small->limit == SearchLimit::Memory ? 1 : 0) == 0) return *small;
  } catch (const GroupCancelled&) {
    return {.limit = SearchLimit::Cancelled};
  }
  return *search_with(context.resources);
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
  return out_of_memory_alone(context);
}

logic::SearchResult out_of_memory_alone(const ExplorationContext& context) {
  if (context.resources != nullptr && context.resources->group.communicator != nullptr)
    throw std::bad_alloc();
  return {.limit = SearchLimit::Memory};
}

}  // namespace assay::statespace
