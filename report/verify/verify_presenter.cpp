#include "report/verify/verify_presenter.h"

#include "report/verify/leaf_presenter.h"
#include "report/verify/verify_text.h"

namespace assay::report {
namespace {

class VerifyPresenter final : public LeafPresenter {
 public:
  explicit VerifyPresenter(const verify::VerifyJob& job) : LeafPresenter(job), job_(job) {}

  std::string format_results(std::size_t row_limit) const override {
    return describe_results(job_, row_limit);
  }
  std::string format_diagnostics(const std::optional<std::string>&) const override {
    return describe_diagnostics(job_);
  }
  std::string format_warnings() const override { return describe_warnings(job_); }

  Html page_section(const std::string&) const override { return job_section(job_); }
  ReproductionOptions reproduction_options() const override { return {.budget = budget_options()}; }

  void for_each_export(const ExportVisitor& visit) const override {
    for (std::size_t query = 0; query < job_.query_count(); ++query)
      export_counterexample(counterexample_of(job_, query).get(), job_.title(query), visit);
  }

 private:
  const verify::VerifyJob& job_;
};

}  // namespace

std::unique_ptr<JobPresenter> make_presenter(const verify::VerifyJob& job) {
  return std::make_unique<VerifyPresenter>(job);
}

}  // namespace assay::report
