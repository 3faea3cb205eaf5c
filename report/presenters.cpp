#include "report/presenters.h"

#include <fmt/format.h>

#include "kernel/job_visitor.h"
#include "kernel/support/shell.h"
#include "report/check/check_presenter.h"
#include "report/requirements/testgen_presenter.h"
#include "report/tesl/tesl_presenter.h"
#include "report/verify/argue_presenter.h"
#include "report/verify/verify_presenter.h"

namespace assay::report {
namespace {

struct PresenterFactory final : JobVisitor {
  void visit(const smc::CheckJob& job) override { made = make_presenter(job); }
  void visit(const verify::VerifyJob& job) override { made = make_presenter(job); }
  void visit(const verify::ArgueJob& job) override { made = make_presenter(job); }
  void visit(const tesl::TeslJob& job) override { made = make_presenter(job); }
  void visit(const testgen::TestgenJob& job) override { made = make_presenter(job); }

  std::unique_ptr<JobPresenter> made;
};

}  // namespace

std::unique_ptr<JobPresenter> presenter_of(const coordinator::NamedJob& named) {
  PresenterFactory factory;
  named.job->accept(factory);
  return std::move(factory.made);
}

std::string simulate_command(const coordinator::NamedJob& named, const std::string& result_file) {
  return fmt::format("assay simulate {}{}{}", shell_quote(result_file), named.name.empty() ? "" : " --job ",
                     named.name);
}

}  // namespace assay::report
