// The part of CheckJob that finds the errors in the input that show before any work. They are then reported
// at once, and no campaign is started.

#include <map>
#include <ranges>

#include "kernel/numeric/scheduler_extraction.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/option.h"

namespace assay::smc {
namespace {

using QueryList = std::vector<std::size_t>;

/// Returns some groups that are spread evenly over the grid, and one group for each property.
std::set<const QueryList*> groups_to_validate(const std::vector<QueryList>& groups,
                                              std::size_t property_count) {
  constexpr std::size_t max_spread = 200;
  const std::size_t spread = std::min(groups.size(), max_spread);
  std::set<const QueryList*> tried;
  for (std::size_t i = 0; i < spread; ++i)
    tried.insert(&groups[i * (groups.size() - 1) / std::max<std::size_t>(spread - 1, 1)]);
  for (std::size_t i = 0; i < groups.size() && groups[i].front() < property_count; ++i)
    tried.insert(&groups[i]);
  return tried;
}

std::vector<QueryGroup::Member> lower_only(const QuerySet& query_set, const QueryList& queries) try {
  std::vector<QueryGroup::Member> members;
  for (const auto& lowered : query_set.lower(queries).queries) {
    const auto* const error = std::get_if<InputError>(&lowered);
    members.push_back({.error = error != nullptr ? std::optional(*error) : std::nullopt});
  }
  return members;
} catch (const InputError& error) {
  return {queries.size(), {.error = error}};
}

void require_scheduler_to_save(const QuerySet& query_set) {
  const frontends::Property& property = query_set.property(0);
  const auto refuse = [&](std::string_view obstacle, std::string hint = {}) {
    reject(property.span, fmt::format("no scheduler can be saved for this, because {}", obstacle),
           std::move(hint));
  };
  if (property.is_compound) refuse("it is worked out from other queries");
  if (query_set.query_count() > 1) {
    reject(fmt::format("a scheduler is saved for one result, but this check has {}", query_set.query_count()),
           fmt::format("choose a property with {}, and one value of each constant", Option::Name));
  }
  const frontends::LoweredModel lowered = query_set.lower(QueryList{0});
  if (const auto* const error = std::get_if<InputError>(&lowered.queries.front())) throw *error;
  const auto& query = std::get<logic::Query>(lowered.queries.front());
  if (const auto obstacle =
          numeric::obstacle_to_scheduler({query, property.optimum, query_set.horizon(0)}, lowered.model))
    refuse(*obstacle);
  if (query.threshold) refuse("it has a threshold", "ask for the minimum or maximum itself");
}

}  // namespace

/// Lowers the queries at points spread over the grid, until some property is valid at one of them. The errors
/// of the others are then left to their results. If the grid is too large to try every point, an error counts
/// only if its text is the same at all tried points. An error that changes with the point may be absent at a
/// point that was not tried.
void CheckJob::validate() {
  if (request().saves_scheduler) require_scheduler_to_save(query_set_);
  const std::vector<frontends::Property>& properties = query_set_.properties();
  // An entry has no error once the property may be valid at some point.
  std::map<const frontends::Property*, std::optional<InputError>> error_by_property;
  for (std::size_t query = 0; query < properties.size(); ++query) {
    try {
      if (properties[query].is_compound) query_set_.lower_compound(query);
    } catch (const InputError& error) {
      error_by_property[&properties[query]] = error;
    }
  }
  const auto is_valid = [&](std::size_t query) {
    const auto entry = error_by_property.find(&properties[query]);
    return entry != error_by_property.end() ? !entry->second : properties[query].is_compound;
  };
  const auto has_valid_result = [&] {
    for (std::size_t query = 0; query < properties.size(); query += properties[query].term_count + 1) {
      if (std::ranges::all_of(std::views::iota(query, query + properties[query].term_count + 1), is_valid))
        return true;
    }
    return false;
  };
  for (const bool is_solved_first : {true, false}) {
    const std::vector<QueryList>& groups =
        is_solved_first ? query_set_.solver_groups() : query_set_.streams();
    const std::set<const QueryList*> tried = groups_to_validate(groups, properties.size());
    for (const QueryList* const queries : tried) {
      if (has_valid_result()) return;
      if (!is_solved_first && query_set_.first_solver_work(queries->front()) > 0) continue;
      const auto members = is_solved_first ? lower_only(query_set_, *queries) : analyze_queries(*queries);
      for (std::size_t m = 0; m < queries->size(); ++m) {
        const std::optional<InputError>& here = members[m].error;
        std::optional<InputError>& error =
            error_by_property.try_emplace(&query_set_.property((*queries)[m]), here).first->second;
        if (!here ||
            (error && tried.size() < groups.size() && std::string_view(here->what()) != error->what()))
          error.reset();
      }
    }
  }
  if (has_valid_result()) return;
  Diagnostics errors;
  for (const auto& [property, error] : error_by_property) {
    if (error) errors.add(*error);
  }
  errors.throw_if_any();
}

}  // namespace assay::smc
