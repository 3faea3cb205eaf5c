#include "kernel/smt/prober.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>

#include "kernel/smt/symbolic_executor.h"

namespace assay::smt {
namespace {

// Work that Z3's own resource count leaves out.
constexpr double effort_to_begin = 0.017, effort_per_question = 7e-4;
constexpr std::uint64_t most_memory = std::uint64_t{4} << 30U;

const std::atomic<bool> never_cancelled{false};

}  // namespace

/// Most of a large model is irrelevant to one query. So the constraint that a statement must not fail is
/// added lazily, once Z3 has returned a solution in which that statement fails.
class Prober::Steps {
 public:
  Steps(const ir::Model& model, Premises premises, const Patience& patience)
      : model_(model),
        substitutes_(std::move(premises.substitutes)),
        budget_{most_memory, {}, patience.cancelled != nullptr ? patience.cancelled : &never_cancelled},
        session_(budget_, logic::Arithmetic::Float),
        context_(session_.context()),
        solver_(session_, patience.effort),
        encoding_(model, solver_),
        reach_(session_.fresh(context_.int_sort())),
        effort_(patience.effort) {
    std::map<std::pair<ir::Type, ir::Value>, z3::expr> numbers;
    for (std::size_t i = 0; i < premises.ranges.size(); ++i) {
      const ir::Range& range = premises.ranges[i];
      const ir::Type type = model.variables[i].type;
      if (range.is_point() && !numbers.contains({type, range.low}))
        numbers.emplace(std::pair(type, range.low), solver_.constant(type, range.low));
      if (!range.is_point()) free_.push_back(static_cast<ir::VarId>(i));
      start_.push_back(range.is_point() ? numbers.at({type, range.low})
                                        : solver_.any_value(model.variables[i], range));
    }
    lowest_.reserve(premises.ranges.size());
    for (const ir::Range& range : premises.ranges) lowest_.push_back(range.low);
    for (const ir::ExprId fact : premises.facts) solver_.add(evaluate(fact, start_));
  }

  void append(const ir::Block& step, const Settings& pins, std::optional<ir::ExprId> assumption) try {
    Course& course = courses_.emplace_back(context_, courses_.empty() ? start_ : courses_.back().values);
    passes_.clear();
    const std::vector<bool> nothing_observed(start_.size());
    SymbolicExecutor executor(encoding_, nothing_observed, course);
    executor.substitutes = substitutes_;
    executor.on_probe = [&](const ir::Probe& probe, const z3::expr& where) {
      Pass pass{where, failures_.size() + course.failures.size()};
      for (const ir::VarId id : model_.expressions.variables_read(probe.watched))
        pass.values.emplace_back(id, course.values[index(id)]);
      passes_[probe.site].push_back(std::move(pass));
    };
    executor.execute(step, context_.bool_val(true));
    std::ranges::copy(course.failures, std::back_inserter(failures_));
    solver_.add(course.are_possible);
    for (const auto& [id, value] : pins)
      solver_.add(course.values[index(id)] == solver_.constant(model_[id].type, value));
    if (assumption) solver_.add(evaluate(*assumption, course.values));
  } catch (const GivenUp&) {
    is_given_up_ = true;
  }

  Reply find(const Wish& wish, Ending ending, const Confirmation& confirms) {
    Reply reply{Answer::Undecided};
    if (is_given_up_) return reply;
    uncounted_ += effort_per_question;
    try {
      const std::vector<Chance> chances = chances_of(wish, ending);
      z3::expr query = context_.bool_val(false);
      for (const Chance& chance : chances) rebind(query, either(query, chance.is_taken));
      while (std::optional<Valuation> found = solver_.solve(query)) {
        const auto taken =
            std::ranges::find_if(chances, [&](const Chance& c) { return found->holds(c.is_taken); });
        if (taken == chances.end()) return reply;
        reply.solution = read(*found, *taken);
        if (confirms(*reply.solution)) return {Answer::Confirmed, std::move(reply.solution)};
        if (!learn_from(*found)) return {Answer::Possible, std::move(reply.solution)};
      }
      return {Answer::Impossible};
    } catch (const GivenUp&) {
      uncounted_ += effort_;
      return reply;
    } catch (const z3::exception&) {
      return reply;
    }
  }

  double spent() const { return effort_to_begin + uncounted_ + solver_.spent(); }

 private:
  /// One point in the symbolic execution at which the code may pass a probe.
  struct Pass {
    z3::expr where;
    std::size_t failures_before;
    std::vector<std::pair<ir::VarId, z3::expr>> values;
  };

  struct Chance {
    ir::Sight sight;
    const Pass* pass;
    z3::expr is_taken;
  };

  z3::expr evaluate(ir::ExprId condition, const Values& values) {
    Terms terms(encoding_, values);
    const Term& term = terms(condition);
    return both(negation(term.fails), term.value);
  }

  z3::expr count(std::size_t number) { return context_.int_val(static_cast<std::uint64_t>(number)); }

  std::vector<Chance> chances_of(const Wish& wish, Ending ending) {
    std::vector<Chance> chances;
    if (seen_.empty()) seen_ = start_;
    for (const ir::Sight& sight : wish) {
      for (const Pass& pass : passes_[sight.site]) {
        for (const auto& [id, value] : pass.values) seen_[index(id)] = value;
        const z3::expr gets_far =
            reach_ >= count(ending == Ending::Any ? pass.failures_before : failures_.size());
        chances.push_back({sight, &pass, both(both(pass.where, evaluate(sight.condition, seen_)), gets_far)});
      }
    }
    return chances;
  }

  /// Asserts the no-failure constraints that the solution violates. Returns whether there were any.
  bool learn_from(Valuation& found) {
    bool has_learnt = false;
    for (std::size_t i = 0; i < failures_.size(); ++i) {
      const z3::expr rule = reach_ <= count(i) || !failures_[i];
      if (found.holds(rule) || !told_.insert(i).second) continue;
      solver_.add(rule);
      has_learnt = true;
    }
    return has_learnt;
  }

  Solution read(Valuation& found, const Chance& chance) const {
    const auto value_of = [&](ir::VarId id, const z3::expr& term) {
      const ir::Value value = found[term] + 0.0;
      return model_[id].is_single ? *ir::apply(ir::UnaryOp::Single, ir::Type::Real, value) : value;
    };
    Solution solution{lowest_, {}, chance.sight};
    for (const ir::VarId id : free_) solution.start[index(id)] = value_of(id, start_[index(id)]);
    for (const Course& course : courses_) {
      Solution::Step& step = solution.steps.emplace_back();
      for (const Course::Draw& draw : std::views::reverse(course.draws)) {
        if (found.holds(draw.is_made)) step.draws.emplace_back(draw.variable, found[draw.yield] + 0.0);
      }
      for (std::uint32_t i = 0; i < start_.size(); ++i) {
        if (model_.variables[i].role == ir::Role::Input)
          step.inputs.emplace_back(ir::VarId{i}, value_of(ir::VarId{i}, course.values[i]));
      }
    }
    const Settings& draws = solution.steps.back().draws;
    for (const auto& [id, value] : chance.pass->values) {
      // For a uniform draw, the terms hold the scaled value, but the interpreter holds the variate in [0, 1].
      const auto share = std::ranges::find(draws, id, &Settings::value_type::first);
      const bool is_scaled = share != draws.end() && encoding_.uniform_draws.contains(id);
      solution.seen.emplace_back(id, is_scaled ? share->second : value_of(id, value));
    }
    return solution;
  }

  const ir::Model& model_;
  std::map<ir::ProcedureId, const ir::Block*> substitutes_;
  logic::Budget budget_;
  Session session_;
  z3::context& context_;
  Solver solver_;
  Encoding encoding_;
  z3::expr reach_;  // None of the first this many failures happens.
  Values start_, seen_;
  ir::State lowest_;
  std::vector<ir::VarId> free_;  // The variables whose values at the start are not fixed.
  std::deque<Course> courses_;
  std::vector<z3::expr> failures_;
  std::map<ir::SiteId, std::vector<Pass>> passes_;
  std::set<std::size_t> told_;  // Indices into `failures_`.
  bool is_given_up_ = false;
  double effort_, uncounted_ = 0;
};

Prober::Prober(const ir::Model& model, Premises premises, const Patience& patience)
    : steps_(std::make_unique<Steps>(model, std::move(premises), patience)) {}

Prober::~Prober() = default;

void Prober::append(const ir::Block& step, const Settings& pins, std::optional<ir::ExprId> assumption) {
  steps_->append(step, pins, assumption);
}

Prober::Reply Prober::find(const Wish& wish, Ending ending, const Confirmation& confirms) {
  return steps_->find(wish, ending, confirms);
}

double Prober::spent() const { return steps_->spent(); }

}  // namespace assay::smt
