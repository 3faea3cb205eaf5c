#include "tests/kernel/numeric/solving.h"

#include <fmt/format.h>

#include "kernel/frontends/languages/languages.h"

namespace assay::test {

numeric::Problem problem_of(const std::string& model, const std::string& properties,
                            const SolveSettings& settings) {
  const auto parsed = languages::load_model({.model = {settings.file_name, model},
                                             .properties = {properties},
                                             .approach = frontends::Approach::Solve,
                                             .has_uniform_scheduler = settings.has_uniform_scheduler});
  std::vector<frontends::QueryRequest> requests(parsed->properties().size());
  for (std::size_t i = 0; i < requests.size(); ++i) requests[i].property = i;
  frontends::LoweredModel lowered = parsed->lower({}, requests);
  numeric::Problem problem{std::move(lowered.model), std::move(lowered.initial_states)};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (const auto* const error = std::get_if<InputError>(&lowered.queries[i])) throw *error;
    const frontends::Property& property = parsed->properties()[i];
    problem.questions.push_back(
        {std::get<logic::Query>(lowered.queries[i]), property.optimum, settings.horizon, property.span});
  }
  return problem;
}

std::vector<numeric::Solution> solve_problem(const numeric::Problem& problem, const SolveSettings& settings) {
  ThreadTeam team(settings.threads);
  const std::atomic<bool> cancelled = false;
  numeric::Budget budget(team, cancelled, settings.memory);
  return solve(problem, {.relative = settings.relative}, settings.max_work, budget);
}

std::vector<numeric::Solution> solve_all(const std::string& model, const std::string& properties,
                                         const SolveSettings& settings) {
  return solve_problem(problem_of(model, properties, settings), settings);
}

testing::AssertionResult encloses(const numeric::Bounds& bounds, const Exact& exact, double relative) {
  const auto [lower, upper] = bounds;
  const auto failure = [&](const char* complaint) {
    return testing::AssertionFailure()
           << fmt::format("[{}, {}] {} {}", lower, upper, complaint,
                          exact.is_infinite ? numeric::infinity : exact.value.get_d());
  };
  if (std::isnan(lower) || std::isnan(upper)) return failure("is undefined for");
  if (exact.is_infinite ? upper < numeric::infinity
                        : lower == numeric::infinity || lower > exact.value ||
                              (upper < numeric::infinity && upper < exact.value))
    return failure("misses");
  // The oracle for continuous time rounds a value below 1e-90 to 0.
  if (exact.value == 0 && upper < 1e-50) return testing::AssertionSuccess();
  if (relative < numeric::infinity && !bounds.is_point() && !(upper - lower <= 2.01 * relative * lower))
    return failure("is too wide for");
  return testing::AssertionSuccess();
}

testing::AssertionResult encloses(const numeric::Solution& solution, const Exact& exact, double relative) {
  testing::AssertionResult result = encloses(solution.bounds, exact, relative);
  if (solution.is_final) return result;
  return testing::AssertionFailure() << "it is not solved: " << solution.error << solution.obstacle << "; "
                                     << result.message();
}

namespace {

bool is_ill_conditioned(const ExplicitModel& model) { return model.is_stiff && model.is_nondeterministic(); }

numeric::Solution solve_one(const ExplicitModel& model, const std::string& query) {
  return solve_all(model.prism, query, {.max_work = is_ill_conditioned(model) ? 1e7 : 1e9}).at(0);
}

}  // namespace

void expect_value(const ExplicitModel& model, const std::string& query, const Exact& exact) {
  const numeric::Solution solution = solve_one(model, query);
  EXPECT_EQ(solution.error, "");
  EXPECT_TRUE(is_ill_conditioned(model) ? encloses(solution.bounds, exact, numeric::infinity)
                                        : encloses(solution, exact))
      << query;
}

void expect_values(const ExplicitModel& model, const std::string& query, const ExactValues& exact) {
  expect_value(model, query, exact[0]);
  const numeric::Solution all = solve_one(model, "filter(printall, " + query + ")");
  if (is_ill_conditioned(model) && all.is_out_of_work) return;
  const StateSet is_reachable = reachable_from(model, 0);
  ASSERT_EQ(all.listing.size(), std::count(is_reachable.begin(), is_reachable.end(), true))
      << query << all.obstacle;
  // The states are listed in the order of their numbers. The goal applies only to the first, so the others
  // may be less precise.
  auto listed = all.listing.begin();
  for (unsigned state = 0; state < model.size(); ++state) {
    if (!is_reachable[state]) continue;
    EXPECT_TRUE(encloses(listed->value, exact[state], is_ill_conditioned(model) ? numeric::infinity : 1e-4))
        << query << " in " << listed->state;
    ++listed;
  }
}

}  // namespace assay::test
