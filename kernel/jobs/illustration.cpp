#include "kernel/jobs/illustration.h"

#include <algorithm>
#include <set>

#include "kernel/jobs/state_sampler.h"
#include "kernel/logic/trace.h"
#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"

// The search draws a random trace, mutates one value or one duration, and evaluates the formula on both
// versions. A pair with different verdicts shows what the formula depends on. The best such pair is kept.
namespace assay::jobs {
namespace {

using logic::Formula;

constexpr std::size_t most_attempts = 60'000;
constexpr double most_work = 3e8;  // In steps times operators. This takes a few seconds.
constexpr double longest_phase = 1e6;

/// A state that is held for `length` steps.
struct Phase {
  ir::State values;
  std::size_t length;
};
using Sketch = std::vector<Phase>;

struct Judged {
  Illustration::Example example;
  bool holds = false;
  bool is_triggered = false;
};

std::size_t changes_in(const Illustration::Example& example) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < example.size(); ++i) {
    for (std::size_t v = 0; v < example[i].values.size(); ++v)
      changes += static_cast<std::size_t>(example[i].values[v] != example[i - 1].values[v]);
  }
  return changes;
}

class Search {
 public:
  Search(const ir::Model& model, const logic::Query& query)
      : model_(model),
        query_(query),
        formula_(std::get<Formula>(query.subject)),
        state_(model.initial_state()) {
    survey(formula_);
    for (const Illustration::Condition& condition : found_.conditions) read_.push_back(condition.expression);
    find_variables();
  }

  Illustration run() && {
    const StateSampler sampler(model_, found_.variables, read_);
    for (std::size_t attempt = 0; attempt < most_attempts && work_ < most_work; ++attempt) {
      Sketch sketch = make_sketch(sampler, 1 + pick_below(3 + attempt / 2000, random_));
      const std::optional<Judged> one = judge(sketch);
      const bool differ_in_timing = attempt % 2 == 0;
      Phase& phase = sketch[pick_below(sketch.size(), random_)];
      differ_in_timing ? void(++phase.length) : sampler.change(phase.values, random_);
      const std::optional<Judged> other = judge(sketch);
      if (one && other) consider(*one, *other, differ_in_timing);
    }
    return std::move(found_);
  }

 private:
  void survey(const Formula& formula) {
    const bool is_new_condition = formula->kind == Formula::Kind::Atom &&
                                  place_of_.try_emplace(formula->condition, place_of_.size()).second;
    if (is_new_condition) found_.conditions.push_back({formula->condition, formula->span});
    if (formula->kind == Formula::Kind::Until) {
      add_length(formula->window.earliest);
      add_length(formula->window.latest);
    }
    for (const Formula& operand : formula->operands) survey(operand);
  }

  void add_length(double steps) {
    for (const double length : {steps - 1, steps, steps + 1}) {
      if (length > 2 && length <= longest_phase) lengths_.push_back(static_cast<std::size_t>(length));
    }
  }

  /// Finds the variables that the conditions read, directly or through past operators. The history variables
  /// that implement those operators are left out.
  void find_variables() {
    std::set<ir::VarId> recorded;
    for_each_statement(query_.history.start + query_.history.advance, [&](const ir::Statement& statement) {
      std::ranges::copy(expressions_of(statement), std::back_inserter(read_));
      if (const auto* assignment = std::get_if<ir::Assignment>(&statement.node)) {
        recorded.insert(assignment->variable);
        if (model_[assignment->variable].type == ir::Type::Int)
          add_length(model_[assignment->variable].range.high);
      } else if (const auto* store = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < store->target.array.size; ++i) recorded.insert(store->target.array[i]);
      }
    });
    recorded_.assign(recorded.begin(), recorded.end());
    std::ranges::set_difference(model_.expressions.variables_read(read_), recorded,
                                std::back_inserter(found_.variables));
    if (model_.script) add_clock_lengths();
  }

  /// A constant that a condition compares with the clock is a duration worth trying.
  void add_clock_lengths() {
    const ir::ExprPool& pool = model_.expressions;
    const auto is_clock = [&](ir::VarId id) {
      return std::ranges::binary_search(recorded_, id) && model_[id].range.high == ir::max_clock_ticks;
    };
    for (std::vector<ir::ExprId> pending = read_; !pending.empty();) {
      const ir::ExprId id = pending.back();
      pending.pop_back();
      if (std::ranges::none_of(pool.variables_read({id}), is_clock)) continue;
      for (const ir::ExprId operand : operands_of(pool[id])) {
        const std::optional<ir::Value> seconds = pool.constant_value(operand);
        if (seconds && pool[id].type == ir::Type::Bool)
          add_length(std::ceil(model_.script->tick.count_in(*seconds)));
        pending.push_back(operand);
      }
    }
  }

  Sketch make_sketch(const StateSampler& sampler, std::size_t phases) {
    ir::State values;
    for (const ir::VarId id : found_.variables) values.push_back(model_[id].initial);
    Sketch sketch;
    while (sketch.size() < phases) {
      const std::size_t most_changes = pick_below(4, random_) == 0 ? 2 * values.size() + 1 : 2;
      for (std::size_t i = pick_below(most_changes, random_); i < most_changes; ++i)
        sampler.change(values, random_);
      const bool is_long = !lengths_.empty() && pick_below(3, random_) == 0;
      sketch.push_back({values, is_long ? lengths_[pick_below(lengths_.size(), random_)] : 1});
    }
    return sketch;
  }

  /// Returns nullopt if a condition is undefined somewhere in the sketch.
  std::optional<Judged> judge(const Sketch& sketch) try {
    Judged judged;
    std::vector<std::uint32_t> stretch_at;
    sim::Executor executor(model_, state_);
    for (const ir::VarId id : recorded_) state_[index(id)] = model_[id].initial;
    for (const Phase& phase : sketch) {
      for (std::size_t i = 0; i < phase.length; ++i) {
        const std::size_t step = stretch_at.size();
        if (step > 0) executor.execute(query_.history.advance, {});
        for (std::size_t v = 0; v < phase.values.size() && i == 0; ++v)
          state_[index(found_.variables[v])] = phase.values[v];
        if (step == 0) executor.execute(query_.history.start, {});
        if (i == 0 || !recorded_.empty()) observe(phase.values, step, judged);
        judged.example.back().last = step;
        stretch_at.push_back(static_cast<std::uint32_t>(judged.example.size() - 1));
      }
    }
    work_ += static_cast<double>(stretch_at.size()) * (formula_->size + (recorded_.empty() ? 0 : 40)) +
             static_cast<double>(judged.example.size() * found_.variables.size());
    judged.holds = holds(formula_, {stretch_at.size(), [&](ir::ExprId condition, std::size_t step) {
                                      return judged.example[stretch_at[step]].truths[place_of_.at(condition)];
                                    }});
    return judged;
  } catch (const sim::RunError&) {
    return std::nullopt;
  }

  void observe(const ir::State& values, std::size_t step, Judged& judged) const {
    const auto is_true = [&](ir::ExprId id) { return sim::evaluate_at(model_, id, state_, {}) != 0; };
    std::vector<bool> truths;
    truths.reserve(found_.conditions.size());
    for (const Illustration::Condition& condition : found_.conditions)
      truths.push_back(is_true(condition.expression));
    judged.is_triggered = judged.is_triggered || !query_.trigger || is_true(*query_.trigger);
    Illustration::Example& example = judged.example;
    if (example.empty() || example.back().values != values || example.back().truths != truths)
      example.push_back({step, step, values, std::move(truths)});
  }

  /// Keeps the best pair with different verdicts. In order of priority: the trigger occurs, the traces differ
  /// only in timing, every condition changes its value, and the traces are short.
  void consider(const Judged& one, const Judged& other, bool differ_in_timing) {
    if (one.holds == other.holds) {
      std::optional<Illustration::Example>& kept = one.holds ? found_.satisfying : found_.violating;
      if (!kept) kept = one.example;
      return;
    }
    const Judged& good = one.holds ? one : other;
    const Judged& bad = one.holds ? other : one;
    const Rank rank{!good.is_triggered,
                    !differ_in_timing,
                    idle_conditions(good.example, bad.example),
                    good.example.size() + bad.example.size(),
                    changes_in(good.example) + changes_in(bad.example),
                    good.example.back().first + bad.example.back().first};
    if (best_ && *best_ <= rank) return;
    best_ = rank;
    found_.satisfying = good.example;
    found_.violating = bad.example;
  }

  std::size_t idle_conditions(const Illustration::Example& a, const Illustration::Example& b) const {
    std::size_t idle = 0;
    for (std::size_t c = 0; c < found_.conditions.size(); ++c) {
      const auto changes = [&](const Illustration::Example& example) {
        return std::ranges::any_of(
            example, [&](const auto& stretch) { return stretch.truths[c] != example[0].truths[c]; });
      };
      idle += static_cast<std::size_t>(!changes(a) && !changes(b));
    }
    return idle;
  }

  using Rank = std::tuple<bool, bool, std::size_t, std::size_t, std::size_t, std::size_t>;

  const ir::Model& model_;
  const logic::Query& query_;
  const Formula& formula_;
  ir::State state_;
  Illustration found_;
  std::map<ir::ExprId, std::size_t> place_of_;  // Indices into `result_.conditions`.
  std::vector<ir::ExprId> read_;
  std::vector<ir::VarId> recorded_;
  std::vector<std::size_t> lengths_;  // Phase lengths near the formula's time bounds.
  std::mt19937_64 random_{1};
  std::optional<Rank> best_;
  double work_ = 0;
};

}  // namespace

Illustration illustrate(const ir::Model& model, const logic::Query& query) {
  return Search(model, query).run();
}

}  // namespace assay::jobs
