#include "report/tesl/tesl_presenter.h"

#include <fmt/format.h>

#include "report/tesl/tesl_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

class TeslPresenter final : public JobPresenter {
 public:
  explicit TeslPresenter(const tesl::TeslJob& job) : job_(job) {}

  std::string format_results(std::size_t) const override { return describe_results(job_); }
  Html page_section(const std::string&) const override { return job_section(job_); }

  bool has_work_left() const override { return !job_.is_answered(); }
  std::string format_progress(const ProgressSnapshot&) const override {
    const tesl::PrefixSolver& solver = job_.session().solver();
    return fmt::format("{}  {} states", pluralize(solver.length(), "instant"),
                       format_si(static_cast<double>(solver.statistics().states)));
  }
  ResumeAdvice resume_advice() const override {
    return {.if_not_stored = "the memory is spent; --memory gives more"};
  }

 private:
  const tesl::TeslJob& job_;
};

}  // namespace

std::unique_ptr<JobPresenter> make_presenter(const tesl::TeslJob& job) {
  return std::make_unique<TeslPresenter>(job);
}

}  // namespace assay::report
