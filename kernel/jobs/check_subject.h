#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernel/front/grid.h"
#include "kernel/ir/program.h"
#include "kernel/jobs/check_request.h"
#include "kernel/jobs/job.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor.h"
#include "kernel/methods/assumed_distributions.h"
#include "kernel/methods/setup.h"
#include "kernel/sim/run.h"

/// The queries of a check: how they are numbered, how they are grouped into work streams, and how a group is
/// lowered to a program that can be simulated.
namespace assay::jobs {

/// Queries that share their runs, lowered to one program: the model and a monitor for each query.
struct Instance {
  struct Member {
    std::size_t monitor = 0;
    stats::Quantity quantity;
    logic::Horizon horizon;
    std::optional<logic::JudgedSteps> judged;  ///< Set if the query has a horizon.
    /// The runs with this verdict contribute their values to the distribution.
    sim::Verdict valued = sim::Verdict::Satisfied;
    bool counts_triggers = false;
    bool refines_flows = false;  ///< Copied from ir::Script.
    /// Set if the property is invalid at this grid point. The member then has no monitor.
    std::optional<InputError> error;

    /// Whether the horizon may end a run before it reaches the goal of its reward property.
    bool may_be_cut_off() const { return quantity.is_reward && judged && judged->is_cut; }

    /// Whether the run earned more than the ceiling. That is possible only if the user's reward bound is
    /// wrong.
    bool is_exceeded_by(const sim::Outcome& outcome) const {
      return quantity.is_reward && outcome.verdict != sim::Verdict::Violated &&
             outcome.value > quantity.ceiling;
    }
  };

  ir::Program program;
  std::vector<Member> members;  ///< In the order of the queries.
  /// The index of a monitor that keeps each run going up to the longest horizon. It is needed because a fault
  /// counts even if it comes after all verdicts.
  std::optional<std::size_t> onlooker;
  methods::Tuning tuning;
  std::optional<methods::Dials> dials;  ///< Set if a scheduler resolves nondeterminism.
  std::optional<ir::VarId> knob;        ///< Set if runs are weighted. See methods::RareEventProgram.

  /// The returned start may point to `parameter_value`, which must outlive it.
  sim::Start start_of(std::uint64_t seed, std::uint64_t run, sim::Setting& setting) const;

  /// The outcome of a run for one member, given the outcomes of all monitors.
  sim::Outcome outcome_for(const Member& member, std::span<const sim::Outcome> outcomes) const {
    sim::Outcome outcome = outcomes[member.monitor];
    if (onlooker && outcomes[*onlooker].faulted && outcomes[*onlooker].steps <= member.horizon)
      outcome.faulted = true;
    if (member.may_be_cut_off() && outcome.verdict == sim::Verdict::Violated &&
        outcome.steps == member.horizon)
      outcome.verdict = sim::Verdict::Undecided;
    return outcome;
  }

  /// Throws one InputError with the errors of all members, if there are any.
  void throw_errors() const;
};

/// All queries of a check. A query is one property at one horizon and one point of the grid of constants.
/// Queries whose points give the same model share their runs, and form a work stream. A query with a pilot
/// has its own stream. A compound (an expression over other queries, which are its terms) has no stream. The
/// coordinator and each worker build the same QuerySet from the request.
class CheckSubject {
 public:
  /// Parses the model and the properties. Throws InputError.
  explicit CheckSubject(const CheckRequest& request);

  const std::vector<front::Axis>& axes() const { return document_->axes(); }
  const std::vector<front::Property>& properties() const { return document_->properties(); }
  /// Never empty: if the request has no horizon, this holds one nullopt.
  const std::vector<logic::Horizon>& horizons() const { return horizons_; }
  bool is_sweep() const { return grid_.size() > 1; }

  /// Queries are numbered by point (the last axis changes fastest), then by horizon, then by property.
  std::size_t question_count() const { return grid_.size() * horizons_.size() * properties().size(); }
  const front::Property& property(std::size_t question) const;
  logic::Horizon horizon(std::size_t question) const;
  std::size_t point(std::size_t question) const { return question / properties().size() / horizons_.size(); }
  std::vector<ir::Value> constants(std::size_t question) const { return grid_[point(question)]; }
  /// The query's constants in the syntax of --const, such as "N=20,K=1".
  std::string spell_constants(std::size_t question) const { return grid_.spell(point(question)); }
  /// Like `format_constants`, but for people to read: it also describes the initial state.
  std::string spell_point(std::size_t question) const;

  /// Describes the query's initial state, if the model has several.
  std::optional<std::string> start(std::size_t question) const;

  /// The queries that are estimated from runs, which are all except the compounds.
  std::vector<std::size_t> sampled_questions() const;
  /// The number of intervals that share the error probability under --family-wise. A compound adds none
  /// beyond those of its terms.
  std::size_t family_size() const { return std::max<std::size_t>(sampled_questions().size(), 1); }
  /// Whether the query is reported as a result. A term is not, and a filter is reported only at its first
  /// initial state.
  bool is_result(std::size_t question) const;
  /// Returns the compound's query at each initial state that its filter ranges over, or only `compound` if it
  /// has no filter. The terms of each of these queries have the numbers directly after it.
  std::vector<std::size_t> places_of(std::size_t compound) const;
  std::size_t first_place_of(std::size_t compound) const;
  /// Returns the compound that a term belongs to. Returns any other query unchanged.
  std::size_t compound_of(std::size_t question) const;
  std::vector<std::size_t> terms_of(std::size_t compound) const;
  /// Lowers a compound to an expression over its terms. Throws InputError.
  front::Combination combine(std::size_t compound) const;

  methods::Tuning first_tuning(std::size_t question) const;
  const std::vector<std::vector<std::size_t>>& strands() const { return strands_; }

  /// Lowers the model and the queries, which must belong to one stream. With no query, it lowers the model at
  /// the first point. Throws InputError if the model is invalid at that point.
  front::Reading read(std::span<const std::size_t> questions) const;
  /// Like `lower`, and also builds a monitor for each query. A tuning is allowed only with a single query.
  std::unique_ptr<Instance> instantiate(std::span<const std::size_t> questions,
                                        const std::optional<methods::Tuning>& tuning = {}) const;
  /// What a pilot needs to know about the query. Throws InputError.
  methods::Brief brief(std::size_t question) const;
  /// The distributions that the query's runs assume for nondeterministic choices. Empty if a scheduler makes
  /// those choices.
  std::span<const methods::AssumedDistribution> assumed_distributions(std::size_t question) const;
  /// The same list, if any query of the check assumes it.
  std::span<const methods::AssumedDistribution> assumed_distributions() const;
  bool has_ticks(std::size_t question) const { return document_->tick(constants(question)).has_value(); }
  /// The duration of a step, if steps take time and all valid grid points agree on it.
  std::optional<ir::Period> common_tick() const;

 private:
  std::size_t start_count() const {
    return axes().empty() || axes().back().starts.empty() ? 1 : axes().back().values.size();
  }
  std::vector<methods::AssumedDistribution> find_assumed_distributions() const;
  std::uint32_t siblings_of(std::size_t question) const;
  void add_member(Instance& instance, std::size_t question, logic::Query query, bool is_free) const;
  std::unique_ptr<Instance> instantiate_rare(std::size_t question, const methods::Tuning& tuning) const;

  std::unique_ptr<front::Document> document_;
  std::vector<logic::Horizon> horizons_;
  double reward_bound_;
  sim::RunRules rules_;
  stats::Goal goal_;
  methods::Options options_;
  front::Grid grid_;
  std::vector<std::vector<std::size_t>> strands_;
  mutable std::optional<std::vector<methods::AssumedDistribution>>
      assumed_;  // Cached, because it requires lowering the model.
};

}  // namespace assay::jobs
