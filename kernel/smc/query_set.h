#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "kernel/frontends/sweep_grid.h"
#include "kernel/ir/program.h"
#include "kernel/job.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor.h"
#include "kernel/simulation/simulator.h"
#include "kernel/smc/check_request.h"
#include "kernel/smc/methods/assumed_distributions.h"
#include "kernel/smc/methods/query_context.h"

/// The queries of a check: how they are numbered, how they are grouped into work streams, and how a group is
/// lowered to a program that can be simulated.
namespace assay::smc {

/// Queries that share their runs, lowered to one program: the model and a monitor for each query.
struct QueryGroup {
  struct Member {
    std::size_t monitor = 0;
    stats::EstimatedQuantity quantity;
    logic::Horizon horizon;
    std::optional<logic::RelevantSteps> relevant_steps;  ///< Set if the query has a horizon.
    /// The runs with this verdict contribute their values to the distribution.
    simulation::RunVerdict distribution_verdict = simulation::RunVerdict::Satisfied;
    bool counts_triggers = false;
    bool has_adaptive_integration = false;  ///< Copied from ir::Script.
    /// Set if the property is invalid at this grid point. The member then has no monitor.
    std::optional<InputError> error;

    /// Whether the horizon may end a run before it reaches the goal of its reward property.
    bool may_be_truncated() const {
      return quantity.is_reward && relevant_steps && relevant_steps->is_truncated;
    }

    /// Whether the run earned more than the ceiling. That is possible only if the user's reward bound is
    /// wrong.
    bool exceeds_reward_bound(const simulation::RunOutcome& outcome) const {
      return quantity.is_reward && outcome.verdict != simulation::RunVerdict::Violated &&
             outcome.value > quantity.ceiling;
    }
  };

  ir::Program program;
  std::vector<Member> members;  ///< In the order of the queries.
  /// The index of a monitor that keeps each run going up to the longest horizon. It is needed because a fault
  /// counts even if it comes after all verdicts.
  std::optional<std::size_t> horizon_monitor;
  methods::Tuning tuning;
  std::optional<methods::SchedulerParameters>
      scheduler_parameters;                   ///< Set if a scheduler resolves nondeterminism.
  std::optional<ir::VarId> method_parameter;  ///< Set if runs are weighted. See methods::RareEventProgram.

  /// The returned start may point to `parameter_value`, which must outlive it.
  simulation::RunStart start_of(std::uint64_t seed, std::uint64_t run,
                                simulation::VariableValue& parameter_value) const;

  /// The outcome of a run for one member, given the outcomes of all monitors.
  simulation::RunOutcome outcome_for(const Member& member,
                                     std::span<const simulation::RunOutcome> outcomes) const {
    simulation::RunOutcome outcome = outcomes[member.monitor];
    if (horizon_monitor && outcomes[*horizon_monitor].faulted &&
        outcomes[*horizon_monitor].steps <= member.horizon)
      outcome.faulted = true;
    if (tuning.stops_at_choices && std::exchange(outcome.triggered, false))
      outcome.verdict = simulation::RunVerdict::Undecided;
    if (member.may_be_truncated() && outcome.verdict == simulation::RunVerdict::Violated &&
        outcome.steps == member.horizon)
      outcome.verdict = simulation::RunVerdict::Undecided;
    return outcome;
  }

  /// Throws one InputError with the errors of all members, if there are any.
  void throw_errors() const;
};

/// All queries of a check. A query is one property at one horizon and one point of the grid of constants.
/// Queries whose points give the same model share their runs, and form a work stream. A query with a pilot
/// has its own stream. A compound (an expression over other queries, which are its terms) has no stream. The
/// coordinator and each worker build the same QuerySet from the request.
class QuerySet {
 public:
  /// Parses the model and the properties. Throws InputError.
  explicit QuerySet(const CheckRequest& request);

  const std::vector<frontends::SweepAxis>& axes() const { return parsed_model_->axes(); }
  const std::vector<frontends::Property>& properties() const { return parsed_model_->properties(); }
  /// Never empty: if the request has no horizon, this holds one nullopt.
  const std::vector<logic::Horizon>& horizons() const { return horizons_; }
  bool is_sweep() const { return grid_.size() > 1; }

  /// Queries are numbered by point (the last axis changes fastest), then by horizon, then by property.
  std::size_t query_count() const { return grid_.size() * horizons_.size() * properties().size(); }
  const frontends::Property& property(std::size_t query) const;
  logic::Horizon horizon(std::size_t query) const;
  /// The property's label, followed by the grid point and the horizon if there are several.
  std::string title(std::size_t query) const;
  std::size_t point(std::size_t query) const { return query / properties().size() / horizons_.size(); }
  std::vector<ir::Value> constants(std::size_t query) const { return grid_[point(query)]; }
  /// The query's constants in the syntax of the option `const`, such as "N=20,K=1".
  std::string format_constants(std::size_t query) const { return grid_.format_point(point(query)); }
  /// Like `format_constants`, but for people to read: it also describes the initial state.
  std::string format_point(std::size_t query) const;

  /// Describes the query's initial state, if the model has several.
  std::optional<std::string> initial_state_name(std::size_t query) const;

  /// The queries that are estimated from runs, which are all except the compounds.
  std::vector<std::size_t> sampled_queries() const;
  /// The number of intervals that share the error probability under the option `family_wise`. A compound adds
  /// none beyond those of its terms.
  std::size_t family_size() const { return std::max<std::size_t>(sampled_queries().size(), 1); }
  /// Whether the query is reported as a result. A term is not, and a filter is reported only at its first
  /// initial state.
  bool is_result(std::size_t query) const;
  /// Whether the query is a filter at an initial state other than the first, where it would have the same
  /// result.
  bool is_repetition(std::size_t query) const;
  /// Returns the compound's query at each initial state that its filter ranges over, or only `compound` if it
  /// has no filter. The terms of each of these queries have the numbers directly after it.
  std::vector<std::size_t> filter_instances(std::size_t compound) const;
  std::size_t first_filter_instance(std::size_t compound) const;
  /// Returns the compound that a term belongs to. Returns any other query unchanged.
  std::size_t compound_of(std::size_t query) const;
  std::vector<std::size_t> terms_of(std::size_t compound) const;
  /// Lowers a compound to an expression over its terms. Throws InputError.
  frontends::CompoundExpression lower_compound(std::size_t compound) const;

  methods::Tuning initial_tuning(std::size_t query) const;
  const std::vector<std::vector<std::size_t>>& streams() const { return streams_; }
  /// The stream of the query's runs. A compound has none, and neither has a query that can only be solved.
  std::optional<WorkStreamId> stream_of(std::size_t query) const { return stream_of_[query]; }

  /// The queries that the numerical engine tries before any run, in groups that share a state space.
  const std::vector<std::vector<std::size_t>>& solver_groups() const { return solver_groups_; }
  /// The limit on the work of that first turn, or 0 if sampling goes first.
  double first_solver_work(std::size_t query) const;
  /// See SolverState::min_steps.
  double min_steps_for_solver(std::size_t query) const;
  /// Whether the query gets a turn of the numerical engine at once, or after a short time of sampling.
  bool is_soon_solved(std::size_t query) const;
  /// Whether the options allow runs at all.
  bool may_sample() const { return may_sample_; }
  /// Whether the user wants the scheduler that attains the optimum.
  bool saves_scheduler() const { return saves_scheduler_; }
  /// Tells the user which option to change so that runs are allowed.
  std::string hint_at_sampling() const;

  /// Lowers the model and the queries, which must belong to one stream. With no query, it lowers the model at
  /// the first point. Throws InputError if the model is invalid at that point.
  frontends::LoweredModel lower(std::span<const std::size_t> queries) const;
  /// Like `lower`, and also builds a monitor for each query. A tuning is allowed only with a single query.
  std::unique_ptr<QueryGroup> make_group(std::span<const std::size_t> queries,
                                         const std::optional<methods::Tuning>& tuning = {}) const;
  /// What a pilot needs to know about the query. Throws InputError.
  methods::QueryContext query_context(std::size_t query) const;
  /// The distributions that the query's runs assume for nondeterministic choices. Empty if a scheduler makes
  /// those choices.
  std::span<const methods::AssumedDistribution> assumed_distributions(std::size_t query) const;
  /// The same list, if any query of the check assumes it.
  std::span<const methods::AssumedDistribution> assumed_distributions() const;
  bool has_ticks(std::size_t query) const { return parsed_model_->tick(constants(query)).has_value(); }
  /// The duration of a step, if steps take time and all valid grid points agree on it.
  std::optional<ir::Period> common_tick() const;

 private:
  std::size_t initial_state_count() const {
    return axes().empty() || axes().back().initial_states.empty() ? 1 : axes().back().values.size();
  }
  std::vector<methods::AssumedDistribution> find_assumed_distributions() const;
  std::uint32_t term_count_of(std::size_t query) const;
  void add_member(QueryGroup& group, std::size_t query, logic::Query lowered_query,
                  bool is_nondeterministic) const;
  std::unique_ptr<QueryGroup> make_rare_event_group(std::size_t query, const methods::Tuning& tuning) const;

  std::unique_ptr<frontends::ParsedModel> parsed_model_;
  std::vector<logic::Horizon> horizons_;
  double reward_bound_;
  simulation::RunRules rules_;
  stats::SamplingGoal goal_;
  methods::MethodOptions options_;
  frontends::SweepGrid grid_;
  frontends::Approach approach_;
  bool may_sample_;
  bool saves_scheduler_;
  std::optional<Span> scheduler_table_;
  bool is_script_ = false;
  std::vector<std::vector<std::size_t>> streams_, solver_groups_;
  std::vector<std::optional<WorkStreamId>> stream_of_;  // Indexed by query.
  mutable std::optional<std::vector<methods::AssumedDistribution>>
      assumed_distributions_;  // Cached, because it requires lowering the model.
};

}  // namespace assay::smc
