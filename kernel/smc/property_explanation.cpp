#include "kernel/smc/property_explanation.h"

#include "kernel/smc/query_set.h"
#include "kernel/support/option.h"

namespace assay::smc {

void explain_properties(const CheckRequest& request,
                        const std::function<void(const PropertyExplanation&)>& visit) {
  const QuerySet query_set(request);
  if (query_set.is_sweep()) reject("explain takes one value for each constant, and not a range");
  if (query_set.properties().empty())
    reject("there is no property to explain",
           fmt::format("write one in the model, or give {}", Option::Property));
  const std::vector<std::size_t> queries = query_set.sampled_queries();
  const frontends::LoweredModel lowered = query_set.lower(queries);
  Diagnostics errors;
  for (const auto& lowered_query : lowered.queries) {
    if (const auto* error = std::get_if<InputError>(&lowered_query)) errors.add(*error);
  }
  errors.throw_if_any();
  for (std::size_t query = 0, next = 0; query < query_set.query_count(); ++query) {
    PropertyExplanation explanation{lowered.model, query_set.property(query)};
    if (!explanation.property.is_compound) {
      explanation.query = &std::get<logic::Query>(lowered.queries[next++]);
      if (std::holds_alternative<logic::Formula>(explanation.query->subject) &&
          lowered.model.time() != ir::Time::Continuous)
        explanation.examples = find_example_traces(lowered.model, *explanation.query);
    }
    visit(explanation);
  }
}

}  // namespace assay::smc
