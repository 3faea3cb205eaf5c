#include "kernel/smc/example_traces.h"

#include <algorithm>
#include <set>

#include "kernel/logic/trace_semantics.h"
#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/smc/state_sampler.h"

// The search draws a random trace, mutates one value or one duration, and evaluates the formula on both
// versions. A pair with different verdicts shows what the formula depends on. The best such pair is kept.
namespace assay::smc {
namespace {

using logic::Formula;

constexpr std::size_t max_attempts = 60'000;
constexpr double max_example_work = 3e8;  // In steps times operators. This takes a few seconds.
constexpr double max_phase_length = 1e6;

/// A state that is held for `length` steps. A list of these is called a sketch, and describes a trace.
struct SketchPhase {
  ir::State values;
  std::size_t length;
};
using TraceSketch = std::vector<SketchPhase>;

struct EvaluatedSketch {
  ExampleTraces::ExampleTrace example;
  bool holds = false;
  bool is_triggered = false;
};

std::size_t count_changes(const ExampleTraces::ExampleTrace& example) {
  std::size_t changes = 0;
  for (std::size_t i = 1; i < example.size(); ++i) {
    for (std::size_t v = 0; v < example[i].values.size(); ++v)
      changes += static_cast<std::size_t>(example[i].values[v] != example[i - 1].values[v]);
  }
  return changes;
}

class ExampleSearch {
 public:
  ExampleSearch(const ir::Model& model, const logic::Query& query)
      : model_(model),
        query_(query),
        formula_(std::get<Formula>(query.subject)),
        state_(model.initial_state()) {
    collect_conditions(formula_);
    for (const ExampleTraces::Condition& condition : result_.conditions)
      expressions_read_.push_back(condition.expression);
    find_variables();
  }

  ExampleTraces run() && {
    const StateSampler sampler(model_, result_.variables, expressions_read_);
    // If the ranges of the variables decide every condition, all traces have the same verdict.
    const bool is_verdict_fixed = std::ranges::all_of(result_.conditions, [&](const auto& condition) {
      return model_.expressions[condition.expression].range.is_point();
    });
    for (std::size_t attempt = 0; attempt < max_attempts && work_ < max_example_work; ++attempt) {
      TraceSketch sketch = make_sketch(sampler, 1 + random_index(3 + attempt / 2000, random_));
      const std::optional<EvaluatedSketch> one = evaluate_sketch(sketch);
      const bool differ_in_timing = attempt % 2 == 0;
      SketchPhase& phase = sketch[random_index(sketch.size(), random_)];
      differ_in_timing ? void(++phase.length) : sampler.mutate(phase.values, random_);
      const std::optional<EvaluatedSketch> other = evaluate_sketch(sketch);
      if (one && other) consider_pair(*one, *other, differ_in_timing);
      if (one && other && is_verdict_fixed) break;
    }
    return std::move(result_);
  }

 private:
  void collect_conditions(const Formula& formula) {
    const bool is_new_condition =
        formula->kind == Formula::Kind::Atom &&
        condition_index_.try_emplace(formula->condition, condition_index_.size()).second;
    if (is_new_condition) result_.conditions.push_back({formula->condition, formula->span});
    if (formula->kind == Formula::Kind::Until) {
      add_length(formula->window.earliest);
      add_length(formula->window.latest);
    }
    for (const Formula& operand : formula->operands) collect_conditions(operand);
  }

  void add_length(double steps) {
    for (const double length : {steps - 1, steps, steps + 1}) {
      if (length > 2 && length <= max_phase_length) lengths_.push_back(static_cast<std::size_t>(length));
    }
  }

  /// Finds the variables that the conditions read, directly or through past operators. The history variables
  /// that implement those operators are left out.
  void find_variables() {
    std::set<ir::VarId> recorded;
    for_each_statement(query_.history.start + query_.history.advance, [&](const ir::Statement& statement) {
      std::ranges::copy(expressions_of(statement), std::back_inserter(expressions_read_));
      if (const auto* assignment = std::get_if<ir::Assignment>(&statement.node)) {
        recorded.insert(assignment->variable);
        if (model_[assignment->variable].type == ir::Type::Int)
          add_length(model_[assignment->variable].range.high);
      } else if (const auto* store = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < store->target.array.size; ++i) recorded.insert(store->target.array[i]);
      }
    });
    history_variables_.assign(recorded.begin(), recorded.end());
    std::ranges::set_difference(model_.expressions.variables_read(expressions_read_), recorded,
                                std::back_inserter(result_.variables));
    if (const std::optional<ir::Period> tick = model_.tick()) add_clock_lengths(*tick);
  }

  /// A constant that a condition compares with the clock is a duration worth trying.
  void add_clock_lengths(const ir::Period& tick) {
    const ir::ExprPool& pool = model_.expressions;
    const auto is_clock = [&](ir::VarId id) {
      return std::ranges::binary_search(history_variables_, id) &&
             model_[id].range.high == ir::max_clock_ticks;
    };
    for (std::vector<ir::ExprId> pending = expressions_read_; !pending.empty();) {
      const ir::ExprId id = pending.back();
      pending.pop_back();
      if (std::ranges::none_of(pool.variables_read({id}), is_clock)) continue;
      for (const ir::ExprId operand : operands_of(pool[id])) {
        const std::optional<ir::Value> seconds = pool.constant_value(operand);
        if (seconds && pool[id].type == ir::Type::Bool) add_length(std::ceil(tick.periods_in(*seconds)));
        pending.push_back(operand);
      }
    }
  }

  TraceSketch make_sketch(const StateSampler& sampler, std::size_t phases) {
    ir::State values;
    for (const ir::VarId id : result_.variables) values.push_back(model_[id].initial);
    TraceSketch sketch;
    while (sketch.size() < phases) {
      const std::size_t max_changes = random_index(4, random_) == 0 ? 2 * values.size() + 1 : 2;
      for (std::size_t i = random_index(max_changes, random_); i < max_changes; ++i)
        sampler.mutate(values, random_);
      const bool is_long = !lengths_.empty() && random_index(3, random_) == 0;
      sketch.push_back({values, is_long ? lengths_[random_index(lengths_.size(), random_)] : 1});
    }
    return sketch;
  }

  /// Returns nullopt if a condition is undefined somewhere in the sketch.
  std::optional<EvaluatedSketch> evaluate_sketch(const TraceSketch& sketch) try {
    EvaluatedSketch evaluated;
    std::vector<std::uint32_t> segment_at;
    simulation::StatementExecutor executor(model_, state_);
    for (const ir::VarId id : history_variables_) state_[index(id)] = model_[id].initial;
    for (const SketchPhase& phase : sketch) {
      for (std::size_t i = 0; i < phase.length; ++i) {
        const std::size_t step = segment_at.size();
        if (step > 0) executor.execute(query_.history.advance, {});
        for (std::size_t v = 0; v < phase.values.size() && i == 0; ++v)
          state_[index(result_.variables[v])] = phase.values[v];
        if (step == 0) executor.execute(query_.history.start, {});
        if (i == 0 || !history_variables_.empty()) record_step(phase.values, step, evaluated);
        evaluated.example.back().last = step;
        segment_at.push_back(static_cast<std::uint32_t>(evaluated.example.size() - 1));
      }
    }
    work_ +=
        static_cast<double>(segment_at.size()) * (formula_->size + (history_variables_.empty() ? 0 : 40)) +
        static_cast<double>(evaluated.example.size() * result_.variables.size());
    evaluated.holds =
        holds(formula_,
              {segment_at.size(), [&](ir::ExprId condition, std::size_t step) {
                 return evaluated.example[segment_at[step]].condition_values[condition_index_.at(condition)];
               }});
    return evaluated;
  } catch (const simulation::RunError&) {
    return std::nullopt;
  }

  void record_step(const ir::State& values, std::size_t step, EvaluatedSketch& evaluated) const {
    const auto is_true = [&](ir::ExprId id) { return simulation::evaluate_at(model_, id, state_, {}) != 0; };
    std::vector<bool> condition_values;
    condition_values.reserve(result_.conditions.size());
    for (const ExampleTraces::Condition& condition : result_.conditions)
      condition_values.push_back(is_true(condition.expression));
    evaluated.is_triggered = evaluated.is_triggered || !query_.trigger || is_true(*query_.trigger);
    ExampleTraces::ExampleTrace& example = evaluated.example;
    if (example.empty() || example.back().values != values ||
        example.back().condition_values != condition_values)
      example.push_back({step, step, values, std::move(condition_values)});
  }

  /// Keeps the best pair with different verdicts. In order of priority: the trigger occurs, the traces differ
  /// only in timing, every condition changes its value, and the traces are short.
  void consider_pair(const EvaluatedSketch& one, const EvaluatedSketch& other, bool differ_in_timing) {
    if (one.holds == other.holds) {
      std::optional<ExampleTraces::ExampleTrace>& kept = one.holds ? result_.satisfying : result_.violating;
      if (!kept) kept = one.example;
      return;
    }
    const EvaluatedSketch& good = one.holds ? one : other;
    const EvaluatedSketch& bad = one.holds ? other : one;
    const Rank rank{!good.is_triggered,
                    !differ_in_timing,
                    count_constant_conditions(good.example, bad.example),
                    good.example.size() + bad.example.size(),
                    count_changes(good.example) + count_changes(bad.example),
                    good.example.back().first + bad.example.back().first};
    if (best_ && *best_ <= rank) return;
    best_ = rank;
    result_.satisfying = good.example;
    result_.violating = bad.example;
  }

  std::size_t count_constant_conditions(const ExampleTraces::ExampleTrace& a,
                                        const ExampleTraces::ExampleTrace& b) const {
    std::size_t constant_count = 0;
    for (std::size_t c = 0; c < result_.conditions.size(); ++c) {
      const auto changes = [&](const ExampleTraces::ExampleTrace& example) {
        return std::ranges::any_of(example, [&](const auto& segment) {
          return segment.condition_values[c] != example[0].condition_values[c];
        });
      };
      constant_count += static_cast<std::size_t>(!changes(a) && !changes(b));
    }
    return constant_count;
  }

  using Rank = std::tuple<bool, bool, std::size_t, std::size_t, std::size_t, std::size_t>;

  const ir::Model& model_;
  const logic::Query& query_;
  const Formula& formula_;
  ir::State state_;
  ExampleTraces result_;
  std::map<ir::ExprId, std::size_t> condition_index_;  // Indices into `result_.conditions`.
  std::vector<ir::ExprId> expressions_read_;
  std::vector<ir::VarId> history_variables_;
  std::vector<std::size_t> lengths_;  // Phase lengths near the formula's time bounds.
  std::mt19937_64 random_{1};
  std::optional<Rank> best_;
  double work_ = 0;
};

}  // namespace

ExampleTraces find_example_traces(const ir::Model& model, const logic::Query& query) {
  return ExampleSearch(model, query).run();
}

}  // namespace assay::smc
