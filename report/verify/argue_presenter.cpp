#include "report/verify/argue_presenter.h"

#include <fmt/format.h>

#include "report/verify/argue_graph.h"
#include "report/verify/argue_text.h"
#include "report/verify/leaf_presenter.h"

namespace assay::report {
namespace {

class ArguePresenter final : public LeafPresenter {
 public:
  explicit ArguePresenter(const verify::ArgueJob& job) : LeafPresenter(job), job_(job) {}

  std::string format_results(std::size_t) const override { return describe_results(job_); }
  std::string format_diagnostics(const std::optional<std::string>&) const override {
    return fmt::format("{}", fmt::join(job_.assessment().errors, ""));
  }
  std::string format_warnings() const override { return describe_warnings(job_); }

  Html page_section(const std::string&) const override { return job_section(job_); }
  ReproductionOptions reproduction_options() const override {
    return {.depends_on_seed = true, .budget = budget_options()};
  }

  void for_each_export(const ExportVisitor& visit) const override {
    const argument::Assessment assessment = job_.assessment();
    const std::string& root = assessment.nodes[assessment.root].name;
    export_counterexample(counterexample_of(job_, assessment).get(), root, visit);
    visit({ExportFormat::Dot, "the graph of " + root,
           [&](const trace::TextSink& sink) { sink(argument_to_dot(job_.plan(), assessment)); }});
  }

 private:
  const verify::ArgueJob& job_;
};

}  // namespace

std::unique_ptr<JobPresenter> make_presenter(const verify::ArgueJob& job) {
  return std::make_unique<ArguePresenter>(job);
}

}  // namespace assay::report
