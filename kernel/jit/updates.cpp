#include "kernel/jit/updates.h"

#include <algorithm>
#include <utility>

#include "kernel/jit/narrowing.h"

namespace assay::jit {
namespace {

using ir::Type;

/// Merges masks, so that an assignment that several branches share takes one masked move.
Vector union_of(const Masks& takers, std::size_t branches, Vector taking) {
  if (takers.size() == branches) return taking;
  Vector any = takers.front();
  for (const Vector taker : takers) any = any || taker;
  return any;
}

}  // namespace

Vector is_outside(const ir::Variable& variable, Vector value) {
  const ir::Range& range = variable.range;
  if (variable.type == Type::Real) return !(value >= range.low && value <= range.high);
  if (!fits_a_short(range) || !fits_a_short(range.high - range.low)) value = as_word(value);
  return is_below(range.high - range.low, value - range.low);
}

Updates::Updates(Lanes& lanes, LaneStream& stream, Vector stepping)
    : lanes_(lanes), stream_(stream), model_(lanes.model()), pending_lanes_(lanes.builder().never()) {
  if (!lanes.control().fields.empty()) locations_.emplace(lanes.locations());
  for (const ir::VarId id : model_.variables_of(ir::Role::Transient)) {
    const Vector initial = lanes.builder().constant(model_[id].type, model_[id].initial);
    drafts_.emplace(id, Draft{lanes.draft(id)}).first->second.value.set_where(stepping, initial);
  }
}

void Updates::prepare(const ir::Command& command) {
  for (const ir::Branch& branch : command.branches) {
    for (const ir::Assignment& a : branch.update) {
      if (!drafts_.contains(a.variable) && lanes_.holds(a.variable))
        drafts_.emplace(a.variable, Draft{lanes_.draft(a.variable)});
    }
  }
}

void Updates::apply(const ir::Command& command, const Branching& branching, Vector taking,
                    const ir::Confinement& known) {
  const Masks& branches = branching.taken;
  std::map<ir::VarId, std::map<ir::ExprId, Masks>> effects;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const ir::VarId die : command.branches[i].dice)
      lanes_.set(die, select(branches[i], stream_.uniform(branches[i]), lanes_.get(die)));
    for (const ir::Assignment& a : command.branches[i].update) {
      if (drafts_.contains(a.variable)) effects[a.variable][a.value].push_back(branches[i]);
    }
  }
  for (const auto& [id, values] : effects) {
    Draft& draft = drafts_.at(id);
    const std::optional<Vector> computed =
        branching.number && values.size() > 1 ? by_arithmetic(command, id, *branching.number) : std::nullopt;
    if (computed) draft.value.set_where(taking, *computed);
    for (const auto& [expression, takers] : values) {
      const ir::Range& allowed = model_[id].range;
      if (allowed.is_finite() && !allowed.contains(known.range_of(expression))) draft.may_leave_range = true;
      if (computed) continue;
      const Vector mask = union_of(takers, branches.size(), taking);
      draft.value.set_where(mask, lanes_.evaluate(expression, mask));
    }
  }
  for (const ir::Branch& branch : command.branches) {
    for (const ir::VarId die : branch.dice)
      lanes_.set(die, lanes_.builder().constant(Type::Real, model_[die].initial));
  }
  move_control(command, branches, taking);
}

/// Computes the variable's new value from the branch index, if the branches assign it equally spaced int
/// constants.
std::optional<Vector> Updates::by_arithmetic(const ir::Command& command, ir::VarId variable,
                                             Vector branch) const {
  std::vector<ir::Value> values;
  for (const ir::Branch& each : command.branches) {
    const auto assignment = std::ranges::find(each.update, variable, &ir::Assignment::variable);
    if (model_[variable].type != Type::Int || assignment == each.update.end()) return std::nullopt;
    const std::optional<ir::Value> value = model_.expressions.constant_value(assignment->value);
    if (!value || (values.size() > 1 && *value - values.back() != values[1] - values[0])) return std::nullopt;
    values.push_back(*value);
  }
  return branch * (values[1] - values[0]) + values[0];
}

void Updates::move_control(const ir::Command& command, const Masks& branches, Vector taking) {
  if (!locations_) return;
  const std::optional<Location>& pinned = lanes_.pinned();
  std::map<std::pair<Location, Location>, Masks> effects;  // Keyed by the bits to clear and the bits to flip.
  for (std::size_t i = 0; i < branches.size(); ++i) {
    Location cleared = 0;
    Location flipped = 0;
    for (const ir::Assignment& a : command.branches[i].update) {
      const ControlWord::Field* field = lanes_.control().find(a.variable);
      if (field == nullptr) continue;
      cleared |= field->mask();
      flipped |= field->encode(model_.expressions.constant_value(a.value).value());
    }
    effects[pinned ? std::pair(0U, flipped ^ (*pinned & cleared)) : std::pair(cleared, flipped)].push_back(
        branches[i]);
  }
  for (const auto& [effect, takers] : effects) {
    if (effect != pending_effect_) settle();
    pending_effect_ = effect;
    pending_lanes_ = pending_lanes_ || union_of(takers, branches.size(), taking);
  }
}

void Updates::settle() {
  if (pending_lanes_.is_never()) return;
  const auto [cleared, flipped] = pending_effect_;
  locations_->set_where(std::exchange(pending_lanes_, lanes_.builder().never()),
                        (locations_->get() & (-1.0 - cleared)) ^ flipped);
}

void Updates::commit(Vector live) {
  settle();
  for (const auto& [id, draft] : drafts_) {
    if (draft.may_leave_range) lanes_.cast_doubt(live && is_outside(model_[id], draft.value.get()));
    lanes_.set(id, draft.value);
  }
  if (locations_) lanes_.set_locations(locations_->get());
}

}  // namespace assay::jit
