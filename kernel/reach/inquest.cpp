#include "kernel/reach/inquest.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/real_bounds.h"
#include "kernel/reach/census.h"
#include "kernel/reach/distance.h"
#include "kernel/reach/held_ranges.h"

namespace assay::reach {
namespace {

using smt::Prober;
using Answer = Inquest::Answer;

// Budgets in interpreter operations.
constexpr double short_search = 2e7, long_search = 1e8, census = 1e8;
// If a step costs more than this, each module is analysed without its callers.
constexpr double largest_context = 5000;
constexpr std::uint32_t look_ahead = 6;

bool is_in(const Inquest::Question& question, const Footprint& footprint) {
  return std::ranges::any_of(question.wish,
                             [&](const ir::Sight& sight) { return footprint.sites.contains(sight.site); });
}

/// Whether the code reads a variable that it never writes, and that has more than one possible value.
bool has_parameters(const Anatomy& anatomy, const Footprint& all) {
  return std::ranges::any_of(all.read, [&](ir::VarId id) {
    return !std::ranges::binary_search(all.written, id) && !anatomy.model[id].range.is_point();
  });
}

}  // namespace

std::string Inquest::Question::evidence() const {
  if (answer == Answer::Seen)
    return steps == 0 ? "it does so at the start"
                      : fmt::format("a run gets there in {} step{}", steps, steps == 1 ? "" : "s");
  return answer == Answer::Possible ? "no run was found that gets there, and none is ruled out"
                                    : "so it seems to Z3, but its values do not bear that out";
}

Inquest::Questions Inquest::select(const std::function<bool(const Question&)>& test) {
  Questions selected;
  for (Question& question : questions_) {
    if (test(question)) selected.push_back(&question);
  }
  return selected;
}

void Inquest::settle() {
  const auto is_open = [](const Question& q) {
    return q.answer > Answer::Impossible && q.answer < Answer::Seen;
  };
  search(select([](const Question&) { return true; }), short_search, 0);
  settle_by_solver();
  count_all_runs(select(is_open));
  search(select([&](const Question& q) { return is_open(q) && (q.is_hazard || !q.is_possible()); }),
         long_search, look_ahead);
}

void Inquest::search(const Questions& questions, double operations, std::uint32_t depth) {
  if (questions.empty() && depth > 0) return;
  std::vector<Target> targets(questions.size());
  std::ranges::transform(questions, targets.begin(), [](const Question* q) { return Target{q->wish, true}; });
  const ir::Script& script = *anatomy_.model.script;
  Search search(anatomy_, {call_of(script.start), call_of(script.step)}, std::move(targets), depth,
                patience_);
  search.explore(operations * patience_.effort);
  search.solve(depth);
  for (const Faults::Fault& fault : search.faults().all()) faults_.add(fault);
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (search[i].distance > 0) continue;
    questions[i]->answer = Answer::Seen;
    questions[i]->witness = search[i].seen;
    questions[i]->steps = search[i].steps;
  }
}

void Inquest::consult_solver(const Questions& questions) {
  const ir::Model& model = anatomy_.model;
  const std::vector<ir::Range> declared = declared_ranges(model);
  // Code that was left out because of an error could write any value.
  const std::vector<ir::Range> held = anatomy_.errors.empty() ? held_ranges(model) : declared;
  const ir::Block start = call_of(model.script->start);
  const Footprint all(anatomy_, start + call_of(model.script->step));
  const bool is_large = cost_of(model, call_of(model.script->step)) > largest_context;

  std::map<std::size_t, Questions> by_module;
  Questions in_context;
  for (Question* question : questions) {
    const bool stands_alone = question->module && (is_large || !is_in(*question, all));
    (stands_alone ? by_module[*question->module] : in_context).push_back(question);
  }
  for (const auto& [module, its_questions] : by_module) {
    const ir::Block code = call_of(*anatomy_.modules[module].procedure);
    consult(its_questions, code, {anatomy_, code}, is_in(*its_questions.front(), all) ? held : declared);
  }

  std::vector<ir::Range> at_start = held;
  for (const ir::VarId id : all.written) at_start[index(id)] = ir::Range::exactly(model[id].initial);
  consult(in_context, start, {anatomy_, start}, at_start);
  consult_on_ticks(in_context, held);
}

/// A step consists of the ticks of the instances, and of the code for inputs and connections between them.
/// Each of those pieces is checked separately.
void Inquest::consult_on_ticks(const Questions& questions, const std::vector<ir::Range>& ranges) {
  std::vector<ir::Block> surroundings(1);
  for (const ir::Statement& statement : anatomy_.model[anatomy_.model.script->step].body) {
    if (std::holds_alternative<ir::Call>(statement.node)) {
      if (!surroundings.back().empty()) surroundings.emplace_back();
    } else {
      surroundings.back().push_back(statement);
    }
  }
  for (const ir::Block& code : surroundings) consult(questions, code, {anatomy_, code}, ranges);

  for (const Anatomy::Instance& instance : anatomy_.instances) {
    const ir::Block code = call_of(instance.tick);
    const Footprint footprint(anatomy_, code);
    std::vector<ir::Range> in_mode = ranges;
    const int last_leaf = instance.mode ? static_cast<int>(anatomy_.model[*instance.mode].range.high) : 0;
    for (int leaf = 0; leaf <= last_leaf; ++leaf) {
      if (instance.mode) in_mode[index(*instance.mode)] = ir::Range::exactly(leaf);
      consult(questions, code, footprint, in_mode);
    }
  }
}

void Inquest::consult(const Questions& questions, const ir::Block& code, const Footprint& footprint,
                      const std::vector<ir::Range>& ranges) {
  std::optional<Prober> prober;
  std::optional<Bench> bench;
  for (Question* question : questions) {
    if (question->answer >= Answer::Possible || !is_in(*question, footprint)) continue;
    if (!prober) {
      prober.emplace(anatomy_.model, premises_of(anatomy_, footprint, ranges, Flows::Free), patience_)
          .append(code);
      bench.emplace(anatomy_.model);
    }
    const auto [reply, solution] =
        prober->find(question->wish, Prober::Ending::Any, [](const Prober::Solution&) { return false; });
    Answer answer = reply == Prober::Answer::Impossible ? Answer::Impossible : Answer::Undecided;
    if (reply == Prober::Answer::Possible) {
      for (const auto& [id, value] : solution->seen) bench->set(id, value);
      answer = bench->holds(solution->sight.condition) ? Answer::Possible : Answer::Conceivable;
      question->witness.clear();
      for (const ir::VarId id : anatomy_.model.expressions.variables_read({solution->sight.condition}))
        question->witness.emplace_back(id, (*bench)[id]);
    }
    question->answer = std::max(question->answer, answer);
  }
}

/// An exhaustive search proves nothing about other values of a parameter or of a bool constant, nor about
/// code that no run reaches.
void Inquest::count_all_runs(const Questions& questions) {
  if (questions.empty() || !anatomy_.errors.empty()) return;
  const ir::Model& model = anatomy_.model;
  std::vector<std::vector<std::pair<Question*, ir::ExprId>>> sought(anatomy_.site_count);
  const double step_cost = cost_of(model, call_of(model.script->step));
  double watching_cost = 0;
  for (Question* question : questions) {
    for (const auto& [site, condition] : question->wish) {
      sought[index(site)].emplace_back(question, condition);
      watching_cost += model.expressions[condition].size;
    }
  }
  std::vector<bool> is_passed(anatomy_.site_count);
  const bool is_complete = take_census(
      anatomy_, census * patience_.effort * step_cost / (step_cost + watching_cost), faults_,
      [&](ir::SiteId site, ir::StateView state, std::uint32_t steps) {
        is_passed[index(site)] = true;
        for (const auto& [question, condition] : sought[index(site)]) {
          if (question->answer == Answer::Seen || distance_to(model.expressions, condition, state) > 0)
            continue;
          question->answer = Answer::Seen;
          question->steps = steps;
          question->witness.clear();
          for (const ir::VarId id : model.expressions.variables_read({condition}))
            question->witness.emplace_back(id, state[index(id)]);
        }
      });
  if (!is_complete ||
      has_parameters(anatomy_, {anatomy_, call_of(model.script->start) + call_of(model.script->step)}))
    return;
  const bool has_switch = std::ranges::any_of(anatomy_.decisions, &Anatomy::Decision::has_switch);
  for (Question* question : questions) {
    const bool is_reached = std::ranges::any_of(question->wish, [&](const ir::Sight& sight) {
      return is_passed[index(question->gate.value_or(sight.site))];
    });
    if (question->answer != Answer::Seen && is_reached && (question->is_hazard || !has_switch))
      question->answer = Answer::Impossible;
  }
}

}  // namespace assay::reach
