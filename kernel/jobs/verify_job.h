#pragma once

#include "kernel/front/grid.h"
#include "kernel/jobs/leaf_job.h"
#include "kernel/verify/conjecture.h"

namespace assay::jobs {

inline constexpr const char* verify_kind = "verify";
inline constexpr std::size_t max_verified = 10'000;

/// The job of `assay verify`. It decides whether properties hold on all runs. Each property at each point of
/// the grid of constants is one leaf, unless that leaf is split.
class VerifyJob final : public LeafJob {
 public:
  /// If there is no property to verify, the job checks for faults or deadlocks. Throws InputError.
  VerifyJob(const VerifyRequest& request, const Allowance& allowance);
  explicit VerifyJob(LeafState stored);
  static std::unique_ptr<Runner> make_runner(ByteView description);

  const VerifyRequest& request() const { return request_; }
  /// The labels of the quantitative properties that were left out. A quantitative property that the user
  /// selects explicitly is an error instead.
  const std::vector<std::string>& skipped() const { return subject_->skipped; }
  const front::Grid& grid() const { return subject_->grid; }

  /// Queries are numbered by point, then by property.
  std::size_t question_count() const { return tasks_.size(); }
  std::size_t point(std::size_t question) const { return question / subject_->chosen.size(); }
  const front::Property& property(std::size_t question) const { return subject_->property(question); }
  /// The property's label, followed by the grid point if there are several.
  std::string title(std::size_t question) const {
    return property(question).label() + (grid().size() > 1 ? " at " + grid().spell(point(question)) : "");
  }
  verify::Conjecture conjecture(std::size_t question) const { return subject_->conjecture(question); }
  verify::Outcome outcome(std::size_t question) const { return docket_.ask({tasks_[question]}); }

  std::string kind() const override { return verify_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override;
  Ending ending() const override;

 private:
  /// The parsed model and its queries. The tasks share ownership, because they outlive the job in a worker.
  struct Subject {
    explicit Subject(const VerifyRequest& request);

    const front::Property& property(std::size_t question) const {
      return document->properties()[chosen[question % chosen.size()]];
    }
    verify::Conjecture conjecture(std::size_t question) const;

    verify::Engine engine;
    logic::Arithmetic arithmetic;
    std::size_t assumptions;  // The assumptions are the last properties of the parsed model.
    std::vector<std::size_t> chosen;
    std::vector<std::string> skipped;
    std::unique_ptr<front::Document> document;
    front::Grid grid;

   private:
    std::unique_ptr<front::Document> read(const VerifyRequest& request);
  };

  explicit VerifyJob(VerifyRequest request);
  void order_leaves() const override;
  std::vector<Table> answer_tables() const override;

  VerifyRequest request_;
  std::shared_ptr<const Subject> subject_;
  std::vector<verify::TaskId> tasks_;  // Indexed by query.
};

}  // namespace assay::jobs
