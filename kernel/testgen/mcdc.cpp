#include "kernel/testgen/mcdc.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "kernel/ir/real_bounds.h"
#include "kernel/reach/held_ranges.h"
#include "kernel/testgen/unit_solver.h"

// Two tests are an independence pair for a condition exactly if they agree on the conditions before it,
// differ in it, and in neither do the later conditions mask it. So each new test is made as the partner of an
// existing one. Then n conditions need n + 1 tests, which is the minimum.

namespace assay::testgen {
namespace {

using ir::ExprId;
using Evaluation = Anatomy::Evaluation;
using Point = UnitSolver::Point;

constexpr std::size_t most_ways = 64;  // The limit for one condition.

class Cover {
 public:
  Cover(const Decision& decision, ir::Model& model, UnitSolver& solver)
      : decision_(decision),
        model_(model),
        pool_(model.expressions),
        solver_(solver),
        conditions_(decision.conditions.size()) {}

  Batch make() && {
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      grow();
      if (!conditions_[i].is_shown) begin_with(i);
    }
    grow();
    for (const bool outcome : {true, false}) {
      if (std::ranges::any_of(
              points_, [&](const Point& p) { return value_of(decision_.junction, p.vector) == outcome; }))
        continue;
      if (auto point = solver_.find(wish_for({{&decision_.junction, outcome}})).point) add(std::move(*point));
    }
    Batch batch;
    for (const Point& point : points_) batch.tests.push_back(solver_.record(point));
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      if (conditions_[i].is_shown) continue;
      Gap& gap = batch.gaps.emplace_back(gap_of(i));
      if (std::ranges::count(decision_.conditions, gap.what) > 1)
        gap.reason = fmt::format("as condition {}, {}", i + 1, gap.reason);
      for (const bool value : {true, false})
        add_extra(wish_for(demands_for(decision_, i, value, Rest::Neutral)), batch);
    }
    for (const Boundary& boundary : boundaries_of(decision_, model_)) add_extra(boundary.wish, batch);
    return batch;
  }

 private:
  struct Condition {
    bool is_shown = false;
    bool is_in_doubt = false;
    std::set<Vector> dead_ends;  ///< Prefixes after which the condition has no independence pair.
  };

  static Vector way_to(std::size_t condition, const Vector& vector) {
    return {vector.begin(), vector.begin() + static_cast<std::ptrdiff_t>(condition)};
  }

  ExprId takes(const Vector& way, const Evaluation& evaluation) {
    std::vector<ExprId> literals;
    for (std::size_t i = 0; i < way.size(); ++i) {
      if (way[i])
        literals.push_back(*way[i] ? evaluation.conditions[i] : pool_.negation(evaluation.conditions[i]));
    }
    return pool_.all_of(literals);
  }

  reach::Wish wish_for(const Demands& demands) {
    return testgen::wish_for(decision_, [&](const Evaluation& e) { return condition_of(demands, e, pool_); });
  }

  /// If possible, the conditions that are not evaluated get the same values as in the partner test, as a
  /// reader expects.
  std::optional<Point> find(std::size_t condition, bool value,
                            const std::function<ExprId(const Evaluation&)>& way) {
    UnitSolver::Result result;
    std::size_t asked = 0;
    for (const Rest rest : {Rest::Neutral, Rest::Yields}) {
      const Demands demands = demands_for(decision_, condition, value, rest);
      if (result.point || std::exchange(asked, demands.size()) == demands.size()) break;
      result = solver_.find(testgen::wish_for(decision_, [&](const Evaluation& e) {
        return pool_.both(way(e), condition_of(demands, e, pool_));
      }));
    }
    if (!result.point && !result.is_impossible) conditions_[condition].is_in_doubt = true;
    return result.point;
  }

  std::optional<Point> partner_of(const Vector& vector, std::size_t condition) {
    const Vector way = way_to(condition, vector);
    std::optional<Point> partner =
        find(condition, !*vector[condition], [&](const Evaluation& e) { return takes(way, e); });
    if (!partner) conditions_[condition].dead_ends.insert(way);
    return partner;
  }

  void add(Point point) {
    for (const Point& other : points_) {
      if (other.vector == point.vector) return;
      if (const auto shown = shown_by(decision_, point.vector, other.vector))
        conditions_[*shown].is_shown = true;
    }
    points_.push_back(std::move(point));
  }

  void grow() {
    for (; grown_ < points_.size(); ++grown_) {
      const Vector vector = points_[grown_].vector;
      for (std::size_t i = 0; i < vector.size(); ++i) {
        if (conditions_[i].is_shown || !vector[i] || conditions_[i].dead_ends.contains(way_to(i, vector)) ||
            !meets(vector, demands_for(decision_, i, *vector[i], Rest::Yields)))
          continue;
        if (auto partner = partner_of(vector, i)) add(std::move(*partner));
      }
    }
  }

  void begin_with(std::size_t i) {
    Condition& condition = conditions_[i];
    while (condition.dead_ends.size() < most_ways) {
      std::optional<Point> first = find(i, true, [&](const Evaluation& e) {
        ExprId is_new = pool_.boolean(true);
        for (const Vector& way : condition.dead_ends)
          is_new = pool_.both(is_new, pool_.negation(takes(way, e)));
        return is_new;
      });
      if (!first) return;
      if (std::optional<Point> second = partner_of(first->vector, i)) {
        add(std::move(*first));
        add(std::move(*second));
        return;
      }
    }
    condition.is_in_doubt = true;
  }

  Gap gap_of(std::size_t i) {
    const auto never = [&](bool value) {
      return solver_.is_impossible(wish_for(demands_for(decision_, i, value, Rest::Any)));
    };
    const auto proven = [&](const std::string& reason) { return Gap{decision_.conditions[i], reason, true}; };
    const bool is_never_true = never(true);
    const bool is_never_false = never(false);
    if (is_never_true && is_never_false)
      return proven(points_.empty() ? "no path leads to the decision" : "it is never evaluated");
    if (is_never_true || is_never_false)
      return proven(is_never_true ? "it is false wherever it is evaluated"
                                  : "it is true wherever it is evaluated");
    if (!conditions_[i].is_in_doubt)
      return proven("it cannot change the outcome while the other conditions stay as they are");
    return {decision_.conditions[i], "no pair of tests was found, and Z3 did not rule one out"};
  }

  void add_extra(const reach::Wish& wish, Batch& batch) {
    if (std::ranges::any_of(points_, [&](const Point& point) { return solver_.comes_true(wish, point); }))
      return;
    if (auto point = solver_.find(wish).point)
      batch.boundary_tests.push_back(solver_.record(points_.emplace_back(std::move(*point))));
  }

  const Decision& decision_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  UnitSolver& solver_;
  std::vector<Condition> conditions_;
  std::vector<Point> points_;
  std::size_t grown_ = 0;
};

}  // namespace

McdcGenerator::McdcGenerator(Anatomy anatomy)
    : anatomy_(std::move(anatomy)),
      rig_(anatomy_),
      ranges_(declared_ranges(anatomy_.model)),
      starting_sites_(reach::Footprint(anatomy_, reach::call_of(anatomy_.model.script->start)).sites) {
  // A test may set a variable to any value in its declared range, but an input only to a value that its
  // distribution can give.
  const std::vector<ir::Range> held = reach::held_ranges(anatomy_.model);
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (anatomy_.model.variables[i].role == ir::Role::Input) ranges_[i] = held[i];
  }
}

Batch McdcGenerator::cover(std::size_t decision, const smt::Patience& patience) {
  const Decision& covered = anatomy_.decisions[decision];
  UnitSolver solver(rig_, covered, ranges_, patience);
  Batch batch = Cover(covered, anatomy_.model, solver).make();

  const bool runs_at_start = covered.owner.kind == Anatomy::Owner::Kind::Entry &&
                             starting_sites_.contains(covered.evaluations.front().site);
  for (Gap& gap : runs_at_start ? std::span(batch.gaps) : std::span<Gap>())
    gap = {gap.what, "no tick shows its effect, but the start of a sequence may"};

  constexpr std::array kinds{"if", "requires", "choice", "value", "transition", "guard"};
  const std::string& owner = anatomy_.name_of(covered.owner);
  const bool is_in_module = covered.owner.kind == Anatomy::Owner::Kind::Module;
  batch.heading = {is_in_module ? owner : "",
                   is_in_module ? "" : owner,
                   anatomy_.instances[anatomy_.instance_of(covered.owner)].name,
                   kinds.at(static_cast<std::size_t>(covered.kind)),
                   locate(covered.span),
                   text_of(covered),
                   covered.conditions};
  std::size_t number = 0;
  for (std::vector<Case>* tests : {&batch.tests, &batch.boundary_tests}) {
    for (Case& test : *tests) test.name = fmt::format("{}/{}.{}", owner, decision + 1, ++number);
  }
  return batch;
}

}  // namespace assay::testgen
