// Finds the errors in a check's input that show before any work, so that they need no campaign.

#include <map>
#include <ranges>

#include "kernel/smc/check_job.h"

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

}  // namespace

/// Lowers the queries at points spread over the grid, until some property is valid at one of them. The errors
/// of the others are then left to their results. If the grid is too large to try every point, an error counts
/// only if its text is the same at all tried points. An error that changes with the point may be absent at a
/// point that was not tried.
void CheckJob::validate() {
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
