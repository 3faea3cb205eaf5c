#include "kernel/tesl/scales.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/domains.h"
#include "kernel/tesl/linear.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

using Node = Expression::Kind;

void for_each_tag(const Expression& expression, const std::function<void(Clock, std::uint64_t lag)>& visit,
                  std::uint64_t lag = 0) {
  if (expression.kind == Node::Tag) visit(expression.clock, lag);
  for (const Expression& operand : expression.operands)
    for_each_tag(operand, visit, lag + (expression.kind == Node::Previous ? 1 : 0));
}

void for_each_tag(const Relation& relation, const std::function<void(Clock, std::uint64_t lag)>& visit) {
  for_each_tag(relation.left, visit);
  for_each_tag(relation.right, visit);
}

bool is_timeless(const Expression& expression) {
  return expression.kind != Node::Previous && expression.kind != Node::FollowedBy &&
         std::ranges::all_of(expression.operands, is_timeless);
}

class Grouper {
 public:
  Grouper(const Script& script, const Recipe& recipe, Scales& scales)
      : script_(script), recipe_(recipe), scales_(scales), placings_(scales.placings) {}

  void run() {
    for (Clock clock = 0; clock < script_.clocks.size(); ++clock)
      placings_.push_back(script_.clocks[clock].is_tagged ? std::optional(Placing{clock}) : std::nullopt);
    for_each_constraint([&](const Constraint& constraint, const Enactment& enactment) {
      const auto* relation = std::get_if<Relation>(&constraint);
      if (relation != nullptr && (enactment.since > 1 || !absorb(*relation)))
        scales_.equations.push_back({relation, enactment});
    });
    number_groups();
    for (Clock clock = 0; clock < placings_.size(); ++clock) {
      if (placings_[clock]) describe(clock);
    }
    for_each_constraint([&](const Constraint& constraint, const Enactment& enactment) {
      const auto* sporadic = std::get_if<Sporadic>(&constraint);
      if (sporadic != nullptr && !sporadic->dates.empty() && enactment.since > 1)
        group_of(sporadic->measure).needs_origin = true;
    });
    set_aside_definitions();
    for (const Equation& equation : scales_.equations) {
      if (!equation.is_for_show || may_lack_value(*equation.relation))
        for_each_tag(*equation.relation,
                     [&](Clock clock, std::uint64_t lag) { put_in_equations(clock, lag); });
    }
  }

 private:
  Group& group_of(Clock clock) { return scales_.groups[placings_[clock]->group]; }

  void for_each_constraint(const std::function<void(const Constraint&, const Enactment&)>& visit) const {
    for (const Enactment& enactment : recipe_.constraints) {
      for (const Constraint& constraint :
           std::get<std::vector<Constraint>>(script_.statements[enactment.statement].body))
        visit(constraint, enactment);
    }
  }

  /// Substitutes: variable of `old_group` = `factor` * variable of `new_group` + `offset`.
  void substitute(GroupId old_group, GroupId new_group, const Rational& factor, const Rational& offset) {
    report_work(1 + placings_.size() / 64);
    for (std::optional<Placing>& placing : placings_) {
      if (placing && placing->group == old_group)
        placing = {new_group, placing->factor * factor, placing->factor * offset + placing->offset};
    }
  }

  /// Merges two groups if the relation is an increasing affine one between them. Returns whether the groups
  /// now imply the relation.
  bool absorb(const Relation& relation) {
    if (relation.condition || may_lack_value(relation) || !is_timeless(relation.left) ||
        !is_timeless(relation.right))
      return false;
    const auto [kind, form] = read(relation, 1, [&](Clock clock, std::uint64_t) {
      return Form{placings_[clock]->offset, {{placings_[clock]->group, placings_[clock]->factor}}};
    });
    if (kind != Reading::Kind::Linear || !form.is_exact()) return false;
    if (form.terms.size() != 2) return form.is_constant() && form.constant.value.is_zero();
    const auto& [kept, a] = form.terms[0];
    const auto& [dropped, b] = form.terms[1];
    const Rational factor = -a.value / b.value;
    if (factor < 0) return false;
    substitute(static_cast<GroupId>(dropped), static_cast<GroupId>(kept), factor,
               -form.constant.value / b.value);
    return true;
  }

  void number_groups() {
    std::map<GroupId, GroupId> numbers;
    for (std::optional<Placing>& placing : placings_) {
      if (placing) placing->group = numbers.try_emplace(placing->group, numbers.size()).first->second;
    }
    scales_.groups.resize(numbers.size());
  }

  void describe(Clock clock) {
    const ClockInfo& info = script_.clocks[clock];
    Group& group = group_of(clock);
    group.has_zone = group.has_zone || info.is_scale;
    group.never_decreases = group.never_decreases || info.never_decreases();
    group.needs_origin = group.needs_origin || recipe_.dated.contains(clock);
    if (recipe_.related.contains(clock)) put_in_equations(clock, 0);
    if (info.type == TagType::Integer) make_whole(*placings_[clock], group);
  }

  /// Rescales the group's variable so that its integer values are exactly those at which the tag is an
  /// integer.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): substituting changes the original.
  void make_whole(Placing tag, Group& group) {
    if (!std::exchange(group.is_integer, true)) {
      substitute(tag.group, tag.group, 1 / tag.factor, -tag.offset / tag.factor);
      return;
    }
    // For a factor p/q, the tag is an integer at those k with p * k = -offset * q (mod q).
    const Rational period = tag.factor.denominator();
    const Rational wanted = -tag.offset * period;
    scales_.is_impossible = scales_.is_impossible || !wanted.is_whole();
    if (period > 1 && wanted.is_whole())
      substitute(tag.group, tag.group, period, wanted * tag.factor.numerator().inverse_modulo(period));
  }

  void put_in_equations(Clock clock, std::uint64_t lag) {
    Group& group = group_of(clock);
    group.is_in_equations = group.needs_origin = true;
    group.memory = std::max(group.memory, lag);
  }

  /// `x = e` and `d x = e` merely define x, if x is an unconstrained rational that occurs nowhere else. A
  /// step then only has to ensure that e is defined. So the tags that e reads are still solved if e may be
  /// undefined.
  void set_aside_definitions() {
    std::vector<std::size_t> mentions(scales_.groups.size());
    for (const Equation& equation : scales_.equations)
      for_each_tag(*equation.relation,
                   [&](Clock clock, std::uint64_t) { ++mentions[placings_[clock]->group]; });
    const auto is_definiendum = [&](const Expression& side) {
      const bool is_difference = side.kind == Node::Subtract && side.operands[1].kind == Node::Previous &&
                                 side.operands[1].operands[0].kind == Node::Tag;
      const Expression& tag = is_difference ? side.operands[0] : side;
      if (tag.kind != Node::Tag || (is_difference && side.operands[1].operands[0].clock != tag.clock))
        return false;
      const Group& group = group_of(tag.clock);
      return !group.has_zone && !group.is_integer && !group.needs_origin &&
             mentions[placings_[tag.clock]->group] == (is_difference ? 2 : 1);
    };
    for (bool goes_on = true; std::exchange(goes_on, false);) {
      report_work(scales_.equations.size());
      for (Equation& equation : scales_.equations) {
        if (equation.is_for_show ||
            !(is_definiendum(equation.relation->left) || is_definiendum(equation.relation->right)))
          continue;
        goes_on = equation.is_for_show = true;
        if (may_lack_value(*equation.relation)) continue;
        for_each_tag(*equation.relation,
                     [&](Clock clock, std::uint64_t) { --mentions[placings_[clock]->group]; });
      }
    }
  }

  const Script& script_;
  const Recipe& recipe_;
  Scales& scales_;
  std::vector<std::optional<Placing>>& placings_;
};

}  // namespace

Scales::Scales(const Script& script, const Recipe& recipe) {
  Grouper(script, recipe, *this).run();
  // A quantity has no zone, so a tag that a scenario gives for it must go into the equations.
  for (Group& group : groups)
    group.is_in_equations = group.is_in_equations || (group.needs_origin && !group.has_zone);
}

}  // namespace assay::tesl
