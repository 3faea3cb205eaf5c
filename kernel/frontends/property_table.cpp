#include "kernel/frontends/property_table.h"

#include <algorithm>

#include "kernel/frontends/state_queries.h"

namespace assay::frontends {
namespace {

void describe_value(const logic::Query& query, const ir::ExprPool& pool, InitialStateCount count,
                    Property& property) {
  property.is_boolean = type_of_value(query, pool) == ir::Type::Bool;
  if (count == InitialStateCount::One || !is_independent_of_state(query, pool)) return;
  const auto* filter = std::get_if<logic::Filter>(&query.subject);
  property.filter = filter != nullptr ? filter->op : logic::FilterOperator::First;
}

}  // namespace

void PropertyTable::add_refused(Property property, const InputError& error) {
  refusals_.emplace(size(), error);
  add(std::move(property));
}

void PropertyTable::infer_types(const std::vector<SweepAxis>& axes, InitialStateCount count,
                                const TrialLowering& lower) {
  std::vector<ir::Value> last_point(axes.size());
  std::ranges::transform(axes, last_point.begin(), [](const SweepAxis& axis) { return axis.values.back(); });
  std::vector<QueryRequest> pending;
  for (std::size_t i = 0; i < size(); ++i) {
    if (properties_[i].needs_solver) pending.push_back({i, {}});
  }
  std::map<std::size_t, InputError> errors;
  for (const std::vector<ir::Value>& point : {first_point_of(axes), last_point}) {
    if (pending.empty()) break;
    for (QueryRequest& request : pending) request.constants = point;
    LoweredModel lowered;
    try {
      lowered = lower(pending);
    } catch (const InputError& error) {
      lowered.queries.assign(pending.size(), error);
    }
    std::vector<QueryRequest> failed;
    for (std::size_t i = 0; i < pending.size(); ++i) {
      if (const auto* query = std::get_if<logic::Query>(&lowered.queries[i])) {
        describe_value(*query, lowered.model.expressions, count, properties_[pending[i].property]);
      } else {
        errors.emplace(pending[i].property, std::get<InputError>(lowered.queries[i]));
        failed.push_back(pending[i]);
      }
    }
    pending = std::move(failed);
  }
  for (const QueryRequest& request : pending) {
    Property& property = properties_[request.property];
    property = {property.name, property.text, property.span};
    refusals_.insert(errors.extract(request.property));
  }
}

bool PropertyTable::needs_initial_state_axis() const {
  for (std::size_t i = 0; i < size(); ++i) {
    const bool is_reported_once =
        properties_[i].needs_solver && properties_[i].filter != logic::FilterOperator::None;
    if (!is_reported_once && !refusals_.contains(i)) return true;
  }
  return properties_.empty();  // A run that follows no property still starts in one state.
}

bool PropertyTable::needs_solver(const std::vector<QueryRequest>& requests) const {
  return std::ranges::any_of(
      requests, [&](const QueryRequest& request) { return properties_[request.property].needs_solver; });
}

std::vector<std::variant<logic::Query, InputError>> PropertyTable::lower_each(
    const std::vector<QueryRequest>& requests,
    const std::function<logic::Query(const QueryRequest&)>& lower_query) const {
  std::vector<std::variant<logic::Query, InputError>> queries;
  for (const QueryRequest& request : requests) {
    if (const auto refusal = refusals_.find(request.property); refusal != refusals_.end()) {
      queries.emplace_back(refusal->second);
      continue;
    }
    try {
      queries.emplace_back(lower_query(request));
    } catch (const InputError& error) {
      queries.emplace_back(error);
    }
  }
  return queries;
}

}  // namespace assay::frontends
