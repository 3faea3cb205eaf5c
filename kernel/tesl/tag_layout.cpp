#include "kernel/tesl/tag_layout.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/definedness.h"
#include "kernel/tesl/linear.h"

namespace assay::tesl {
namespace {

using TagExpressionKind = TagExpression::Kind;

/// Visits each tag that the expression reads. Its `lag` says how many instants ago.
void for_each_tag(const TagExpression& expression,
                  const std::function<void(ClockId, std::uint64_t lag)>& visit, std::uint64_t lag = 0) {
  if (expression.kind == TagExpressionKind::Tag) visit(expression.clock, lag);
  for (const TagExpression& operand : expression.operands)
    for_each_tag(operand, visit, lag + (expression.kind == TagExpressionKind::Previous ? 1 : 0));
}

void for_each_tag(const TagRelation& relation, const std::function<void(ClockId, std::uint64_t lag)>& visit) {
  for_each_tag(relation.left, visit);
  for_each_tag(relation.right, visit);
}

/// Whether the expression depends on the current instant only. `Previous` reads the instant before, and
/// `FollowedBy` has fixed values at the first instants.
bool is_memoryless(const TagExpression& expression) {
  return expression.kind != TagExpressionKind::Previous && expression.kind != TagExpressionKind::FollowedBy &&
         std::ranges::all_of(expression.operands, is_memoryless);
}

class TagLayoutBuilder {
 public:
  TagLayoutBuilder(const TeslScript& script, const ConstraintSet& constraint_set, TagLayout& layout)
      : script_(script), constraint_set_(constraint_set), layout_(layout), mappings_(layout.mappings) {}

  void run() {
    for (ClockId clock = 0; clock < script_.clocks.size(); ++clock)
      mappings_.push_back(script_.clocks[clock].is_tagged ? std::optional(TagMapping{clock}) : std::nullopt);
    for_each_constraint([&](const TeslConstraint& constraint, const ActiveConstraint& active) {
      const auto* relation = std::get_if<TagRelation>(&constraint);
      if (relation != nullptr && (active.since > 1 || !merge_groups(*relation)))
        layout_.equations.push_back({relation, active});
    });
    number_groups();
    for (ClockId clock = 0; clock < mappings_.size(); ++clock) {
      if (mappings_[clock]) add_clock_to_group(clock);
    }
    for_each_constraint([&](const TeslConstraint& constraint, const ActiveConstraint& active) {
      const auto* sporadic = std::get_if<Sporadic>(&constraint);
      if (sporadic != nullptr && !sporadic->dates.empty() && active.since > 1)
        group_of(sporadic->measuring_clock).needs_origin = true;
    });
    mark_display_only_equations();
    for (const TagEquation& equation : layout_.equations) {
      if (!equation.is_display_only || may_be_undefined(*equation.relation))
        for_each_tag(*equation.relation,
                     [&](ClockId clock, std::uint64_t lag) { put_in_equations(clock, lag); });
    }
  }

 private:
  TagGroup& group_of(ClockId clock) { return layout_.groups[mappings_[clock]->group]; }

  void for_each_constraint(
      const std::function<void(const TeslConstraint&, const ActiveConstraint&)>& visit) const {
    for (const ActiveConstraint& active : constraint_set_.constraints) {
      for (const TeslConstraint& constraint :
           std::get<std::vector<TeslConstraint>>(script_.statements[active.statement].body))
        visit(constraint, active);
    }
  }

  /// Substitutes: variable of `old_group` = `factor` * variable of `new_group` + `offset`.
  void substitute(TagGroupId old_group, TagGroupId new_group, const Rational& factor,
                  const Rational& offset) {
    report_work(1 + mappings_.size() / 64);
    for (std::optional<TagMapping>& mapping : mappings_) {
      if (mapping && mapping->group == old_group)
        mapping = {new_group, mapping->factor * factor, mapping->factor * offset + mapping->offset};
    }
  }

  /// Merges two groups if the relation is an increasing affine one between them. Returns whether the groups
  /// now imply the relation.
  bool merge_groups(const TagRelation& relation) {
    if (relation.condition || may_be_undefined(relation) || !is_memoryless(relation.left) ||
        !is_memoryless(relation.right))
      return false;
    const auto [kind, form] = linearize(relation, 1, [&](ClockId clock, std::uint64_t) {
      return LinearForm{mappings_[clock]->offset, {{mappings_[clock]->group, mappings_[clock]->factor}}};
    });
    if (kind != LinearizedExpression::Kind::Linear || !form.is_exact()) return false;
    if (form.terms.size() != 2) return form.is_constant() && form.constant.value.is_zero();
    const auto& [kept, a] = form.terms[0];
    const auto& [dropped, b] = form.terms[1];
    const Rational factor = -a.value / b.value;
    if (factor < 0) return false;
    substitute(static_cast<TagGroupId>(dropped), static_cast<TagGroupId>(kept), factor,
               -form.constant.value / b.value);
    return true;
  }

  void number_groups() {
    std::map<TagGroupId, TagGroupId> numbers;
    for (std::optional<TagMapping>& mapping : mappings_) {
      if (mapping) mapping->group = numbers.try_emplace(mapping->group, numbers.size()).first->second;
    }
    layout_.groups.resize(numbers.size());
  }

  void add_clock_to_group(ClockId clock) {
    const ClockInfo& info = script_.clocks[clock];
    TagGroup& group = group_of(clock);
    group.has_zone = group.has_zone || info.is_time_scale;
    group.never_decreases = group.never_decreases || info.never_decreases();
    group.needs_origin = group.needs_origin || constraint_set_.given_tag_clocks.contains(clock);
    if (constraint_set_.equated_tag_clocks.contains(clock)) put_in_equations(clock, 0);
    if (info.type == TagType::Integer) restrict_to_integers(*mappings_[clock], group);
  }

  /// Rescales the group's variable so that its integer values are exactly those at which the tag is an
  /// integer.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): substituting changes the original.
  void restrict_to_integers(TagMapping tag, TagGroup& group) {
    if (!std::exchange(group.is_integer, true)) {
      substitute(tag.group, tag.group, 1 / tag.factor, -tag.offset / tag.factor);
      return;
    }
    // For a factor p/q, the tag is an integer at those k with p * k = -offset * q (mod q).
    const Rational period = tag.factor.denominator();
    const Rational wanted = -tag.offset * period;
    layout_.is_unsatisfiable = layout_.is_unsatisfiable || !wanted.is_integer();
    if (period > 1 && wanted.is_integer())
      substitute(tag.group, tag.group, period, wanted * tag.factor.numerator().inverse_modulo(period));
  }

  void put_in_equations(ClockId clock, std::uint64_t lag) {
    TagGroup& group = group_of(clock);
    group.is_in_equations = group.needs_origin = true;
    group.max_lag = std::max(group.max_lag, lag);
  }

  /// For an expression e, the equations `x = e` and `x - pre x = e` merely define x, if x is an unconstrained
  /// rational that occurs nowhere else. Here `pre x` is the tag of x at the previous instant. A step then
  /// only has to ensure that e is defined: that it does not divide by zero, for example. So the tags that e
  /// reads are still solved if e may be undefined.
  void mark_display_only_equations() {
    std::vector<std::size_t> mentions(layout_.groups.size());
    for (const TagEquation& equation : layout_.equations)
      for_each_tag(*equation.relation,
                   [&](ClockId clock, std::uint64_t) { ++mentions[mappings_[clock]->group]; });
    const auto is_defined_here = [&](const TagExpression& side) {
      const bool is_difference = side.kind == TagExpressionKind::Subtract &&
                                 side.operands[1].kind == TagExpressionKind::Previous &&
                                 side.operands[1].operands[0].kind == TagExpressionKind::Tag;
      const TagExpression& tag = is_difference ? side.operands[0] : side;
      if (tag.kind != TagExpressionKind::Tag ||
          (is_difference && side.operands[1].operands[0].clock != tag.clock))
        return false;
      const TagGroup& group = group_of(tag.clock);
      return !group.has_zone && !group.is_integer && !group.needs_origin &&
             mentions[mappings_[tag.clock]->group] == (is_difference ? 2 : 1);
    };
    for (bool changed = true; std::exchange(changed, false);) {
      report_work(layout_.equations.size());
      for (TagEquation& equation : layout_.equations) {
        if (equation.is_display_only ||
            !(is_defined_here(equation.relation->left) || is_defined_here(equation.relation->right)))
          continue;
        changed = equation.is_display_only = true;
        if (may_be_undefined(*equation.relation)) continue;
        for_each_tag(*equation.relation,
                     [&](ClockId clock, std::uint64_t) { --mentions[mappings_[clock]->group]; });
      }
    }
  }

  const TeslScript& script_;
  const ConstraintSet& constraint_set_;
  TagLayout& layout_;
  std::vector<std::optional<TagMapping>>& mappings_;
};

}  // namespace

TagLayout::TagLayout(const TeslScript& script, const ConstraintSet& constraint_set) {
  TagLayoutBuilder(script, constraint_set, *this).run();
  // If a group has no zone to hold a tag that a scenario gives, that tag must go into the equations.
  for (TagGroup& group : groups)
    group.is_in_equations = group.is_in_equations || (group.needs_origin && !group.has_zone);
}

}  // namespace assay::tesl
