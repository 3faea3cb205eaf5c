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

namespace assay::jobs {

/// Questions that share their runs, as one program.
struct Instance {
  struct Member {
    std::size_t monitor = 0;
    stats::Quantity quantity;
    logic::Horizon horizon;
    std::optional<logic::JudgedSteps> judged;  ///< If it has a horizon.
    /// The verdict of the runs whose values make its distribution.
    sim::Verdict valued = sim::Verdict::Satisfied;
    bool counts_triggers = false;
    bool refines_flows = false;  ///< See ir::Script.
    /// If the property makes no sense at this point. It then has no monitor.
    std::optional<InputError> error;

    /// Whether the horizon may end a run before the goal that its reward waits for.
    bool may_be_cut_off() const { return quantity.is_reward && judged && judged->is_cut; }

    /// Only the user's word can be wrong about that.
    bool is_exceeded_by(const sim::Outcome& outcome) const {
      return quantity.is_reward && outcome.verdict != sim::Verdict::Violated &&
             outcome.value > quantity.ceiling;
    }
  };

  ir::Program program;
  std::vector<Member> members;  ///< By question.
  /// The monitor that takes a run on to the longest horizon, since a fault counts even after the verdicts.
  std::optional<std::size_t> onlooker;
  methods::Tuning tuning;
  std::optional<methods::Dials> dials;  ///< If the model is scheduled.
  std::optional<ir::VarId> knob;        ///< If the tuning is weighted. See methods::RareProgram.

  /// The start may refer to `setting`.
  sim::Start start_of(std::uint64_t seed, std::uint64_t run, sim::Setting& setting) const;

  /// What a run means to a member, given what all monitors made of it.
  sim::Outcome outcome_for(const Member& member, std::span<const sim::Outcome> outcomes) const {
    sim::Outcome outcome = outcomes[member.monitor];
    if (onlooker && outcomes[*onlooker].faulted && outcomes[*onlooker].steps <= member.horizon)
      outcome.faulted = true;
    if (member.may_be_cut_off() && outcome.verdict == sim::Verdict::Violated &&
        outcome.steps == member.horizon)
      outcome.verdict = sim::Verdict::Undecided;
    return outcome;
  }

  /// Throws the errors of all members as one, if there are any.
  void throw_errors() const;
};

/// What a check is about: each property at each horizon and point of the grid is a question, and questions
/// whose points give the same model form a strand. One with a pilot has a strand to itself, and a compound
/// has none. The coordinator and the workers each work this out alike.
class CheckSubject {
 public:
  /// Throws InputError.
  explicit CheckSubject(const CheckRequest& request);

  const std::vector<front::Axis>& axes() const { return document_->axes(); }
  const std::vector<front::Property>& properties() const { return document_->properties(); }
  /// At least one, which may be none.
  const std::vector<logic::Horizon>& horizons() const { return horizons_; }
  bool is_sweep() const { return grid_.size() > 1; }

  /// Questions are numbered by point, the last axis fastest, then by horizon and then by property.
  std::size_t question_count() const { return grid_.size() * horizons_.size() * properties().size(); }
  const front::Property& property(std::size_t question) const;
  logic::Horizon horizon(std::size_t question) const;
  std::size_t point(std::size_t question) const { return question / properties().size() / horizons_.size(); }
  std::vector<ir::Value> constants(std::size_t question) const { return grid_[point(question)]; }
  /// "N=20,K=1", as --const takes it.
  std::string spell_constants(std::size_t question) const { return grid_.spell(point(question)); }
  /// The same for a reader, with the initial state in words.
  std::string spell_point(std::size_t question) const;

  /// The initial state in words, if there are several.
  std::optional<std::string> start(std::size_t question) const;

  /// All but the compounds.
  std::vector<std::size_t> sampled_questions() const;
  /// How many intervals share the chance of error under --family-wise. A compound has only those of its
  /// terms.
  std::size_t family_size() const { return std::max<std::size_t>(sampled_questions().size(), 1); }
  /// Whether it is a result to the user: neither a term, nor a filter again at another initial state.
  bool is_result(std::size_t question) const;
  /// Of a compound: the question itself at each initial state that it speaks of. Its terms follow each.
  std::vector<std::size_t> places_of(std::size_t compound) const;
  std::size_t first_place_of(std::size_t compound) const;
  /// The compound that a term follows, or else the question itself.
  std::size_t compound_of(std::size_t question) const;
  std::vector<std::size_t> terms_of(std::size_t compound) const;
  /// Throws InputError.
  front::Combination combine(std::size_t compound) const;

  methods::Tuning first_tuning(std::size_t question) const;
  const std::vector<std::vector<std::size_t>>& strands() const { return strands_; }

  /// The questions must be of one strand; with none, the model is that of the first point.
  /// Throws InputError if the model makes no sense there.
  front::Reading read(std::span<const std::size_t> questions) const;
  /// The same, with a monitor for each question. A tuning is for one question alone.
  std::unique_ptr<Instance> instantiate(std::span<const std::size_t> questions,
                                        const std::optional<methods::Tuning>& tuning = {}) const;
  /// Throws InputError.
  methods::Brief brief(std::size_t question) const;
  /// What the question's runs take for the choices that the model leaves open. Nothing if a scheduler makes
  /// them.
  std::span<const methods::AssumedDistribution> assumed_distributions(std::size_t question) const;
  /// The same for any question that assumes them.
  std::span<const methods::AssumedDistribution> assumed_distributions() const;
  bool has_ticks(std::size_t question) const { return document_->tick(constants(question)).has_value(); }
  /// How long a step lasts, if it takes time and is the same at all points at which the model makes sense.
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
      assumed_;  // It takes a lowering of the model.
};

}  // namespace assay::jobs
