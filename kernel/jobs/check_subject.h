#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/jobs/check_request.h"
#include "kernel/jobs/job.h"

namespace assay::jobs {

/// Questions that share their runs, as one program.
struct Instance {
  struct Member {
    std::size_t monitor = 0;
    stats::Quantity quantity;
    std::optional<InputError>
        error;  ///< If the property makes no sense at this point. It then has no monitor.
  };

  ir::Program program;
  std::vector<Member> members;  ///< By question.

  /// Throws the errors of all members as one, if there are any.
  void throw_errors() const;
};

/// What a check is about: each property at each point of the grid is a question, and questions whose
/// points give the same model form a strand. The coordinator and the workers each work this out alike.
class CheckSubject {
 public:
  /// Throws InputError.
  explicit CheckSubject(const CheckRequest& request);

  const std::vector<prism::Axis>& axes() const { return document_.axes(); }
  bool is_sweep() const { return points_ > 1; }

  /// Questions are numbered by point, the last axis fastest, and then by property.
  std::size_t question_count() const { return points_ * document_.properties().size(); }
  const prism::Property& property(std::size_t question) const;
  std::vector<ir::Value> constants(std::size_t question) const;
  /// "N=20,K=1", as --const takes it.
  std::string spell_constants(std::size_t question) const;

  const std::vector<std::vector<std::size_t>>& strands() const { return strands_; }

  /// The questions must be of one strand; with none, the model is that of the first point.
  /// Throws InputError if the model makes no sense there.
  std::unique_ptr<Instance> instantiate(std::span<const std::size_t> questions) const;

 private:
  std::vector<ir::Value> constants_at(std::size_t point) const;

  prism::Document document_;
  double reward_bound_;
  std::size_t points_ = 1;
  std::vector<std::vector<std::size_t>> strands_;
};

}  // namespace assay::jobs
