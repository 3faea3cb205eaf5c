#include "kernel/simulation/jit/update_emitter.h"

#include <algorithm>
#include <utility>

#include "kernel/simulation/jit/integer_narrowing.h"

namespace assay::jit {
namespace {

using ir::Type;

/// Merges masks, so that an assignment that several branches share takes one masked move.
SimdVector union_of(const Masks& takers, std::size_t branches, SimdVector taking) {
  if (takers.size() == branches) return taking;
  SimdVector any = takers.front();
  for (const SimdVector taker : takers) any = any || taker;
  return any;
}

}  // namespace

SimdVector is_out_of_range(const ir::Variable& variable, SimdVector value) {
  const ir::Range& range = variable.range;
  if (variable.type == Type::Real) return !(value >= range.low && value <= range.high);
  if (!fits_a_short(range) || !fits_a_short(range.high - range.low)) value = as_word(value);
  return unsigned_less(range.high - range.low, value - range.low);
}

UpdateEmitter::UpdateEmitter(LaneContext& lanes, LaneRandomStream& stream, SimdVector stepping)
    : lanes_(lanes), stream_(stream), model_(lanes.model()), pending_lanes_(lanes.builder().never()) {
  if (!lanes.control().fields.empty()) locations_.emplace(lanes.locations());
  for (const ir::VarId id : model_.variables_of(ir::Role::Transient)) {
    const SimdVector initial = lanes.builder().constant(model_[id].type, model_[id].initial);
    next_values_.emplace(id, NextValue{lanes.copy_variable(id)})
        .first->second.value.set_where(stepping, initial);
  }
}

void UpdateEmitter::prepare(const ir::Command& command) {
  for (const ir::Branch& branch : command.branches) {
    for (const ir::Assignment& a : branch.update) {
      if (!next_values_.contains(a.variable) && lanes_.has_own_vector(a.variable))
        next_values_.emplace(a.variable, NextValue{lanes_.copy_variable(a.variable)});
    }
  }
}

void UpdateEmitter::apply(const ir::Command& command, const BranchSelection& selection, SimdVector taking,
                          const ir::AbstractState& known) {
  const Masks& branches = selection.taken;
  std::map<ir::VarId, std::map<ir::ExprId, Masks>> effects;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const ir::VarId random_variable : command.branches[i].random_variables)
      lanes_.set(random_variable,
                 select(branches[i], stream_.uniform(branches[i]), lanes_.get(random_variable)));
    for (const ir::Assignment& a : command.branches[i].update) {
      if (next_values_.contains(a.variable)) effects[a.variable][a.value].push_back(branches[i]);
    }
  }
  for (const auto& [id, values] : effects) {
    NextValue& next_value = next_values_.at(id);
    const std::optional<SimdVector> computed =
        selection.branch_index && values.size() > 1
            ? value_from_branch_index(command, id, *selection.branch_index)
            : std::nullopt;
    if (computed) next_value.value.set_where(taking, *computed);
    for (const auto& [expression, takers] : values) {
      const ir::Range& allowed = model_[id].range;
      if (allowed.is_finite() && !allowed.contains(known.range_of(expression)))
        next_value.may_leave_range = true;
      if (computed) continue;
      const SimdVector mask = union_of(takers, branches.size(), taking);
      next_value.value.set_where(mask, lanes_.evaluate(expression, mask));
    }
  }
  for (const ir::Branch& branch : command.branches) {
    for (const ir::VarId random_variable : branch.random_variables)
      lanes_.set(random_variable, lanes_.builder().constant(Type::Real, model_[random_variable].initial));
  }
  update_control_word(command, branches, taking);
}

/// Computes the variable's new value from the branch index, if the branches assign it equally spaced int
/// constants.
std::optional<SimdVector> UpdateEmitter::value_from_branch_index(const ir::Command& command,
                                                                 ir::VarId variable,
                                                                 SimdVector branch) const {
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

void UpdateEmitter::update_control_word(const ir::Command& command, const Masks& branches,
                                        SimdVector taking) {
  if (!locations_) return;
  const std::optional<Location>& assumed_location = lanes_.assumed_location();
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
    effects[assumed_location ? std::pair(0U, flipped ^ (*assumed_location & cleared))
                             : std::pair(cleared, flipped)]
        .push_back(branches[i]);
  }
  for (const auto& [effect, takers] : effects) {
    if (effect != pending_effect_) flush_control_update();
    pending_effect_ = effect;
    pending_lanes_ = pending_lanes_ || union_of(takers, branches.size(), taking);
  }
}

void UpdateEmitter::flush_control_update() {
  if (pending_lanes_.is_never()) return;
  const auto [cleared, flipped] = pending_effect_;
  locations_->set_where(std::exchange(pending_lanes_, lanes_.builder().never()),
                        (locations_->get() & (-1.0 - cleared)) ^ flipped);
}

void UpdateEmitter::assign(ir::VarId variable, const NextValue& next_value, SimdVector live) {
  if (next_value.may_leave_range)
    lanes_.request_fallback(live && is_out_of_range(model_[variable], next_value.value.get()));
  lanes_.set(variable, next_value.value);
}

void UpdateEmitter::commit_to_frame(SimdVector live) {
  std::erase_if(next_values_, [&](const auto& entry) {
    // A transient variable, which is not part of the state, has been reset in all lanes, including those
    // whose moves are still to come.
    if (lanes_.is_in_registers(entry.first) || model_[entry.first].role == ir::Role::Transient) return false;
    assign(entry.first, entry.second, live);
    return true;
  });
  lanes_.release_loaded_values();
}

void UpdateEmitter::commit(SimdVector live) {
  flush_control_update();
  for (const auto& [id, next_value] : next_values_) assign(id, next_value, live);
  if (locations_) lanes_.set_locations(locations_->get());
}

}  // namespace assay::jit
