#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernel/front/grid.h"
#include "kernel/ir/program.h"
#include "kernel/jobs/check_request.h"
#include "kernel/jobs/job.h"
#include "kernel/logic/monitor.h"
#include "kernel/sim/run.h"

namespace assay::jobs {

/// Questions that share their runs, as one program.
struct Instance {
  struct Member {
    std::size_t monitor = 0;
    stats::Quantity quantity;
    logic::Horizon horizon;
    std::optional<InputError>
        error;  ///< If the property makes no sense at this point. It then has no monitor.
  };

  ir::Program program;
  std::vector<Member> members;  ///< By question.
  /// The monitor that takes a run on to the longest horizon, since a fault counts even after the verdicts.
  std::optional<std::size_t> onlooker;

  /// What a run means to a member, given what all monitors made of it.
  sim::Outcome outcome_for(const Member& member, std::span<const sim::Outcome> outcomes) const {
    sim::Outcome outcome = outcomes[member.monitor];
    if (onlooker && outcomes[*onlooker].faulted && outcomes[*onlooker].steps <= member.horizon)
      outcome.faulted = true;
    return outcome;
  }

  /// Throws the errors of all members as one, if there are any.
  void throw_errors() const;
};

/// What a check is about: each property at each horizon and point of the grid is a question, and questions
/// whose points give the same model form a strand. The coordinator and the workers each work this out alike.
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

  const std::vector<std::vector<std::size_t>>& strands() const { return strands_; }

  /// The questions must be of one strand; with none, the model is that of the first point.
  /// Throws InputError if the model makes no sense there.
  front::Reading read(std::span<const std::size_t> questions) const;
  /// The same, with a monitor for each question.
  std::unique_ptr<Instance> instantiate(std::span<const std::size_t> questions) const;
  /// How long a step lasts, if it takes time and is the same at all points at which the model makes sense.
  std::optional<ir::Period> common_tick() const;
  /// See front::Document.
  std::optional<ir::Model> refine(std::size_t question) const {
    return document_->refine(constants(question));
  }

 private:
  std::unique_ptr<front::Document> document_;
  std::vector<logic::Horizon> horizons_;
  double reward_bound_;
  front::Grid grid_;
  std::vector<std::vector<std::size_t>> strands_;
};

}  // namespace assay::jobs
