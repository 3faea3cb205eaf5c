#include "kernel/testgen/goals.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/testgen/conditions.h"

namespace assay::testgen {
namespace {

using ir::ExprId;
using logic::Formula;
using Kind = Goal::Kind;
using Rank = reach::Target::Rank;

constexpr double largest_for_detail =
    5000;  // If a tick has more operations than this, Z3 is used only for the required goals.

/// Extracts the condition c from a query. A goal must be `c` or `F c`, and any other query `c` or `G c`.
ExprId condition_of(const Anatomy::Query& asked, bool is_goal, Anatomy& anatomy) {
  ir::ExprPool& pool = anatomy.model.expressions;
  const auto* whole = std::get_if<Formula>(&asked.query.subject);
  std::optional<ExprId> condition;
  if (whole != nullptr && !(*whole)->is_temporal) condition = logic::condition_of(pool, *whole);
  if (whole != nullptr && !condition && (is_goal || (*whole)->kind == Formula::Kind::Not)) {
    const Formula& until = is_goal ? *whole : (*whole)->operands.front();
    const bool is_eventually = until->kind == Formula::Kind::Until && until->window.earliest == 0 &&
                               until->window.latest == ir::infinity && !until->operands[0]->is_temporal &&
                               !until->operands[1]->is_temporal &&
                               pool.constant_value(logic::condition_of(pool, until->operands[0])) == 1;
    if (is_eventually)
      condition = logic::condition_of(pool, is_goal ? until->operands[1] : !until->operands[1]);
  }
  if (!condition)
    reject(asked.span,
           is_goal ? "a goal is a condition, `F` of one, or a scenario"
                   : "this must be a condition, or `G` or `always` of one",
           "a condition may look back with last() and duration(); `assay verify` takes any formula");
  if (std::ranges::binary_search(pool.variables_read({*condition}), anatomy.model.script->fault))
    reject(asked.span, "tests are not steered by `fault`", "`assay verify` finds runs that fault");
  return *condition;
}

class Planner {
 public:
  explicit Planner(Anatomy& anatomy) : anatomy_(anatomy), pool_(anatomy.model.expressions) {}

  Errand plan(const Wishes& wishes) && {
    logic::History history;
    ExprId assumption = pool_.boolean(true);
    for (std::size_t i = 0; i < anatomy_.queries.size(); ++i) {
      const Anatomy::Query& asked = anatomy_.queries[i];
      history = {history.start + asked.query.history.start, history.advance + asked.query.history.advance};
      if (i < wishes.goals) {
        add_goal(asked);
      } else if (i < wishes.goals + wishes.invariants) {
        goals_.push_back(
            {Kind::Invariant, asked.label, {at_end(pool_.negation(condition_of(asked, false, anatomy_)))}});
      } else {
        assumption = pool_.both(assumption, condition_of(asked, false, anatomy_));
      }
    }
    const bool is_for_coverage = goals_.empty();
    add_structure(is_for_coverage);
    const ir::Script& script = *anatomy_.model.script;
    return {{reach::call_of(script.start) + history.start + ending_,
             history.advance + reach::call_of(script.step) + ending_,
             wishes.assumptions > 0 ? std::optional(assumption) : std::nullopt},
            std::move(goals_),
            is_for_coverage};
  }

 private:
  reach::Wish at_end(ExprId condition) {
    if (pool_.constant_value(condition) == 0) return {};
    const ir::SiteId site = anatomy_.add_site();
    ending_.push_back({ir::Probe{site, {condition}}});
    return {{site, condition}};
  }

  void add_goal(const Anatomy::Query& asked) {
    const auto scenario = std::ranges::find(anatomy_.scenarios, asked.label, &Anatomy::Scenario::name);
    if (scenario == anatomy_.scenarios.end()) {
      goals_.push_back({Kind::Required, asked.label, {at_end(condition_of(asked, true, anatomy_))}});
      return;
    }
    for (const Anatomy::Event& event : scenario->events)
      goals_.push_back({&event == &scenario->events.back() ? Kind::Required : Kind::Waypoint,
                        asked.label,
                        {at_end(event.is_matched)}});
  }

  /// If structural coverage is not wanted, these goals still guide the search to new states.
  void add_structure(bool is_wanted) {
    const bool is_small =
        reach::cost_of(anatomy_.model, reach::call_of(anatomy_.model.script->step)) < largest_for_detail;
    std::optional<std::size_t> module;
    const auto add = [&](Kind kind, std::string what, reach::Wish wish, bool may_fault = false,
                         bool is_solvable = true) {
      std::erase_if(wish, [&](const ir::Sight& sight) { return pool_.constant_value(sight.condition) == 0; });
      Rank rank = is_wanted && is_small && is_solvable ? Rank::Wanted : Rank::Guide;
      if (is_wanted && kind == Kind::Required) rank = Rank::Essential;
      if (kind == Kind::Required || !wish.empty())
        goals_.push_back(
            {is_wanted ? kind : Kind::Waypoint, std::move(what), {std::move(wish), may_fault, rank}, module});
    };
    for (const Anatomy::Mode& mode : anatomy_.modes) {
      if (!is_wanted) break;
      const ExprId leaf = anatomy_.model.read(*anatomy_.instances[mode.instance].mode);
      const auto at_most = [&](ExprId a, ExprId b) { return pool_.binary(ir::BinaryOp::LessEqual, a, b); };
      const ExprId is_active = pool_.both(at_most(pool_.constant(ir::Type::Int, mode.first_leaf), leaf),
                                          at_most(leaf, pool_.constant(ir::Type::Int, mode.last_leaf)));
      add(Kind::Required, "mode " + mode.name, at_end(is_active));
    }
    for (const Anatomy::Transition& transition : anatomy_.transitions)
      add(Kind::Required, "transition " + anatomy_.name_of(transition),
          {{transition.fired.site, pool_.boolean(true)}});
    for (const Decision& decision : anatomy_.decisions) {
      module = decision.owner.kind == Anatomy::Owner::Kind::Module ? std::optional(decision.owner.place)
                                                                   : std::nullopt;
      const bool is_guard = decision.kind == Decision::Kind::Guard;
      const auto wish = [&](const Demands& demands) {
        return wish_for(
            decision, [&](const Anatomy::Evaluation& e) { return testgen::condition_of(demands, e, pool_); });
      };
      add(is_guard ? Kind::Required : Kind::Welcome, is_guard ? "guard " + describe(anatomy_, decision) : "",
          wish({{&decision.junction, true}}));
      add(Kind::Welcome, "", wish({{&decision.junction, false}}), is_guard);
      if (!is_wanted) continue;
      for (std::size_t i = 0; i < decision.conditions.size() && decision.conditions.size() > 1; ++i) {
        for (const bool value : {true, false})
          add(Kind::Welcome, "", wish(demands_for(decision, i, value, Rest::Neutral)), is_guard);
      }
      for (Boundary& boundary : boundaries_of(decision, anatomy_.model)) {
        if (is_small && (!boundary.is_exact_real || anatomy_.flows.empty()))
          add(Kind::Welcome, "", std::move(boundary.wish), is_guard, anatomy_.flows.empty());
      }
    }
  }

  Anatomy& anatomy_;
  ir::ExprPool& pool_;
  ir::Block ending_;
  std::vector<Goal> goals_;
};

}  // namespace

Errand plan_errand(Anatomy& anatomy, const Wishes& wishes) { return Planner(anatomy).plan(wishes); }

}  // namespace assay::testgen
