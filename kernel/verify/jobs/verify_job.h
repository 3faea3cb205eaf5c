#pragma once

#include "kernel/frontends/sweep_grid.h"
#include "kernel/verify/jobs/leaf_job.h"
#include "kernel/verify/verification_query.h"

namespace assay::verify {

inline constexpr const char* verify_kind = "verify";
inline constexpr std::size_t max_verify_queries = 10'000;

/// The job of `assay verify`. It decides whether properties hold on all runs. A *query* is one property at
/// one *point*, which is one combination of values from the grid of constants. Each query is one leaf (unit
/// of work), unless it runs out of memory and is split by its initial states.
class VerifyJob final : public LeafJob {
 public:
  /// If there is no property to verify, the job checks for faults (run-time errors of the model) or
  /// deadlocks. Throws InputError.
  VerifyJob(const VerifyRequest& request, const ResourceLimits& limits);
  explicit VerifyJob(LeafJobState stored);
  static std::unique_ptr<JobRunner> make_runner(ByteView description);

  const VerifyRequest& request() const { return request_; }
  /// The labels of the quantitative properties that were left out. A quantitative property that the user
  /// selects explicitly is an error instead.
  const std::vector<std::string>& skipped() const { return query_set_->skipped; }
  const frontends::SweepGrid& grid() const { return query_set_->grid; }

  /// Queries are numbered by point, then by property.
  std::size_t query_count() const { return tasks_.size(); }
  std::size_t point(std::size_t query) const { return query / query_set_->chosen.size(); }
  const frontends::Property& property(std::size_t query) const { return query_set_->property(query); }
  /// The property's label, followed by the grid point if there are several.
  std::string title(std::size_t query) const {
    return property(query).label() + (grid().size() > 1 ? " at " + grid().format_point(point(query)) : "");
  }
  VerificationQuery verification_query(std::size_t query) const {
    return query_set_->verification_query(query);
  }
  VerificationResult result(std::size_t query) const { return obligations_.request({tasks_[query]}); }

  std::string kind() const override { return verify_kind; }
  Bytes description() const override { return encode(request_); }
  Bytes identity() const override;
  JobStatus status() const override;
  std::vector<const Source*> sources() const override;
  JobSummary summary() const override;
  Record json_fields() const override;
  void for_each_csv_row(const RecordVisitor& visit) const override;
  void accept(JobVisitor& visitor) const override;

 private:
  /// The parsed model and its queries. The tasks share ownership, because they outlive the job in a worker.
  struct VerifyQuerySet {
    explicit VerifyQuerySet(const VerifyRequest& request);

    const frontends::Property& property(std::size_t query) const {
      return parsed_model->properties()[chosen[query % chosen.size()]];
    }
    VerificationQuery verification_query(std::size_t query) const;

    EngineKind engine;
    logic::Arithmetic arithmetic;
    std::size_t assumption_count;     // The assumptions are the last properties of the parsed model.
    std::vector<std::size_t> chosen;  ///< The indices of the properties to verify.
    std::vector<std::string> skipped;
    std::unique_ptr<frontends::ParsedModel> parsed_model;
    frontends::SweepGrid grid;

   private:
    std::unique_ptr<frontends::ParsedModel> parse(const VerifyRequest& request);
  };

  explicit VerifyJob(VerifyRequest request);
  void request_leaves() const override;
  std::vector<Table> result_tables() const override;

  VerifyRequest request_;
  std::shared_ptr<const VerifyQuerySet> query_set_;
  std::vector<TaskId> tasks_;  // Indexed by query.
};

}  // namespace assay::verify
