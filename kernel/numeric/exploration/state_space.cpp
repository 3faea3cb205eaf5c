// Each call of `expand` is one round with two phases. First, threads expand blocks of states, and look up the
// successors in the storage without changing it. Then one thread inserts the new successors and appends the
// rows, block by block. So the numbering does not depend on the threads.

#include "kernel/numeric/exploration/state_space.h"

namespace assay::numeric {
namespace {

constexpr std::size_t states_per_block = std::size_t{4} * batch_size;
constexpr std::size_t max_blocks_per_round = 128;
/// A round has about this many transitions at most, so that its buffers stay in the cache.
constexpr std::size_t transitions_per_round = std::size_t{1} << 18U;

constexpr Work work_per_state = 80;
constexpr Work work_per_transition = 50;
constexpr Work work_per_operation = 5;

}  // namespace

StateSpace::StateSpace(const ExplorationPlan& plan, const Semantics& semantics, Budget& budget,
                       const KnownStates* known)
    : plan_(plan),
      semantics_(semantics),
      budget_(budget),
      key_size_(semantics.layout().size()),
      known_(known != nullptr && known->key_size == key_size_ ? known : nullptr),
      storage_(key_size_, budget.memory()),
      matrix_(budget, 0),
      statuses_(budget.vector<StateStatus>()),
      exit_rates_(budget.vector<double>()),
      expanders_(budget.thread_count()),
      evaluators_(budget.thread_count()) {
  for (std::size_t i = 0; i < plan.rewards.size(); ++i) rewards_.push_back(budget.vector<double>());
}

StateId StateSpace::add(ir::StateView state) {
  std::vector<PackedWord> packed(key_size_);
  semantics_.layout().pack(state, packed.data());
  const bool is_next_known = known_ != nullptr && known_count_ < known_->successors.size() &&
                             std::ranges::equal(packed, key(known_count_));
  if (!is_next_known) leave_known_states();
  const StateId id =
      is_next_known ? known_count_++ : storage_.insert(packed, statespace::hash_of(packed), no_state);
  grow();
  return id;
}

void StateSpace::leave_known_states() {
  if (known_ == nullptr) return;
  const statespace::PackedWords keys =
      std::span(std::exchange(known_, nullptr)->keys).first(known_count_ * key_size_);
  storage_.for_each_key(keys, key_size_, [&](statespace::PackedWords packed, std::uint64_t hash) {
    storage_.insert(packed, hash, no_state);
  });
}

KnownStates StateSpace::to_known_states() const {
  KnownStates known{key_size_, {}, statespace::SparseGraph<StateId>()};
  known.keys.reserve(size() * key_size_);
  for (const StateId state : matrix_.states()) {
    known.keys.insert(known.keys.end(), key(state).begin(), key(state).end());
    known.successors.add_node(matrix_.successors(state));
  }
  return known;
}

void StateSpace::grow() {
  matrix_.grow_to(size());
  statuses_.resize(size());
  if (plan_.model.time() == ir::Time::Continuous) exit_rates_.resize(size(), 1);
  // A probability is a product, divided by the sum of a row, and the model's own numbers are rounded
  // decimals.
  const double entry_error = static_cast<double>(longest_row_ + 2 * most_factors_ + 8) * unit_roundoff;
  matrix_.set_rounding_error(4 * entry_error);
}

void StateSpace::expand_block(std::span<const StateId> states, Block& block, unsigned thread) {
  if (!expanders_[thread]) expanders_[thread] = semantics_.make_expander();
  block.expansions.clear();
  std::array<const PackedWord*, batch_size> keys{};
  for (std::size_t first = 0; first < states.size(); first += batch_size) {
    const std::size_t count = std::min<std::size_t>(batch_size, states.size() - first);
    for (std::size_t lane = 0; lane < count; ++lane) keys.at(lane) = key(states[first + lane]).data();
    expanders_[thread]->expand(std::span(keys).first(count), block.expansions);
  }
  block.new_successors.clear();
  if (known_ != nullptr) {
    block.is_as_known = take_known_successors(states, block);
  } else {
    look_up_successors(block);
  }
}

/// Returns whether they are the successors that have just been computed.
bool StateSpace::take_known_successors(std::span<const StateId> states, Block& block) const {
  block.targets.clear();
  for (const StateId state : states)
    std::ranges::copy(known_->successors[state], std::back_inserter(block.targets));
  if (block.targets.size() != block.expansions.probabilities.size()) return false;
  bool are_equal = true;
  for (const PackedWord* computed = block.expansions.successors.data(); const StateId target : block.targets)
    are_equal &= statespace::starts_with(std::exchange(computed, computed + key_size_), key(target));
  return are_equal;
}

/// The numbering must also be the one that this exploration would make by itself.
bool StateSpace::accept_known_successors(std::span<const Block> blocks) {
  StateId count = known_count_;
  for (const Block& block : blocks) {
    if (!block.is_as_known) return false;
    for (const StateId target : block.targets) {
      if (target > count) return false;
      count += target == count ? 1 : 0;
    }
  }
  known_count_ = count;
  return true;
}

/// Threads do this while the storage does not change. Only the new successors are left for later.
void StateSpace::look_up_successors(Block& block) const {
  block.targets.clear();
  storage_.for_each_key(block.expansions.successors, key_size_,
                        [&](statespace::PackedWords packed, std::uint64_t hash) {
                          block.targets.push_back(storage_.find(packed, hash).value_or(no_state));
                          if (block.targets.back() != no_state) return;
                          for (const PackedWord word : packed) block.new_successors.push_back(word);
                        });
}

void StateSpace::append_block(std::span<const StateId> states, Block& block) {
  auto unknown = block.targets.begin();
  storage_.for_each_key(block.new_successors, key_size_,
                        [&](statespace::PackedWords packed, std::uint64_t hash) {
                          while (*unknown != no_state) ++unknown;
                          *unknown = storage_.insert(packed, hash, no_state);
                        });
  const Expansions& expansions = block.expansions;
  most_factors_ = std::max(most_factors_, expansions.most_factors);
  has_uneven_rewards_ = has_uneven_rewards_ || expansions.has_uneven_rewards;
  auto row_size = expansions.row_sizes.begin();
  auto reward = expansions.rewards.begin();
  matrix_.add_entries(block.targets, expansions.probabilities);
  for (auto expanded = expansions.states.begin(); const StateId state : states) {
    const auto [status, row_count, exit_rate] = *expanded++;
    for (std::uint32_t row = 0; row < row_count; ++row) {
      longest_row_ = std::max<std::size_t>(longest_row_, *row_size);
      matrix_.end_row(*row_size++);
      for (Vector<double>& rewards : rewards_) rewards.push_back(*reward++);
    }
    matrix_.end_group(state);
    statuses_[state] = status;
    if (!exit_rates_.empty()) exit_rates_[state] = exit_rate;
    if (status == StateStatus::Failed) first_failed_ = std::min(first_failed_, state);
  }
}

void StateSpace::expand(std::span<const StateId> states) {
  const std::size_t block_count = (states.size() + states_per_block - 1) / states_per_block;
  const auto states_of = [&](std::size_t block) {
    return states.subspan(block * states_per_block)
        .first(std::min(states_per_block, states.size() - block * states_per_block));
  };
  blocks_.resize(std::max(blocks_.size(), block_count));
  budget_.parallel_for(block_count, [&](std::size_t block, unsigned thread) {
    expand_block(states_of(block), blocks_[block], thread);
  });
  if (known_ != nullptr && !accept_known_successors(std::span(blocks_).first(block_count))) {
    leave_known_states();
    budget_.parallel_for(block_count,
                         [&](std::size_t block, unsigned) { look_up_successors(blocks_[block]); });
  }
  std::size_t transition_count = 1;
  std::size_t operation_count = 0;
  for (std::size_t block = 0; block < block_count; ++block) {
    append_block(states_of(block), blocks_[block]);
    transition_count += blocks_[block].targets.size();
    operation_count += blocks_[block].expansions.operation_count;
  }
  visited_count_ += static_cast<StateId>(states.size());
  grow();
  blocks_per_round_ = std::clamp<std::size_t>(block_count * transitions_per_round / transition_count, 2,
                                              max_blocks_per_round);
  budget_.spend(work_per_state * static_cast<Work>(states.size()) +
                (work_per_transition + static_cast<Work>(key_size_)) * static_cast<Work>(transition_count) +
                work_per_operation * static_cast<Work>(operation_count));
}

std::size_t StateSpace::states_per_round() const { return blocks_per_round_ * states_per_block; }

void StateSpace::expand_breadth_first() {
  std::vector<StateId> states;
  for (; oldest_unexpanded_ < size() && states.size() < states_per_round(); ++oldest_unexpanded_) {
    if (statuses_[oldest_unexpanded_] == StateStatus::Unexpanded) states.push_back(oldest_unexpanded_);
  }
  expand(states);
}

void StateSpace::evaluate(ir::ExprId expression, StateId first,
                          const std::function<void(StateId, std::span<const double>)>& visit) {
  constexpr std::size_t states_per_task = std::size_t{256} * batch_size;
  const auto evaluate_batch = [&](BatchEvaluator& evaluator, StateId begin, std::size_t count) {
    evaluator.load(count, [&](unsigned lane) { return key(begin + lane).data(); });
    std::array<double, batch_size> values{};
    values.fill(NAN);
    for (Lanes lanes = first_lanes(count); lanes != 0;) {
      try {
        const double* const column = evaluator.values(expression, lanes);
        for_each_lane(std::exchange(lanes, 0), [&](unsigned lane) { values[lane] = column[lane]; });
      } catch (const LaneFailure& failure) {
        lanes &= ~failure.lanes;
      }
    }
    visit(begin, std::span(values).first(count));
  };
  budget_.parallel_for(
      (size() - first + states_per_task - 1) / states_per_task, [&](std::size_t task, unsigned thread) {
        if (!evaluators_[thread])
          evaluators_[thread] = std::make_unique<BatchEvaluator>(plan_.model, semantics_.layout());
        const std::size_t end = std::min<std::size_t>(size(), first + (task + 1) * states_per_task);
        for (std::size_t begin = first + task * states_per_task; begin < end; begin += batch_size)
          evaluate_batch(*evaluators_[thread], static_cast<StateId>(begin),
                         std::min<std::size_t>(batch_size, end - begin));
      });
  budget_.spend(work_per_operation * (size() - first));
}

Diagnostic StateSpace::in_state(Diagnostic diagnostic, StateId state) const {
  ir::State values = plan_.model.initial_state();
  load(state, values);
  diagnostic.notes = {"in the reachable state", "  " + plan_.model.describe(values)};
  return diagnostic;
}

std::optional<Diagnostic> StateSpace::first_failure() const {
  if (first_failed_ == no_state) return std::nullopt;
  ir::State values = plan_.model.initial_state();
  load(first_failed_, values);
  return in_state(semantics_.explain_failure(values), first_failed_);
}

}  // namespace assay::numeric
