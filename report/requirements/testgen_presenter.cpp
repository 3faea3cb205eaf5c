#include "report/requirements/testgen_presenter.h"

#include <fmt/format.h>

#include "kernel/requirements/testgen/suite_file.h"
#include "report/requirements/testgen_text.h"

namespace assay::report {
namespace {

class TestgenPresenter final : public JobPresenter {
 public:
  explicit TestgenPresenter(const testgen::TestgenJob& job) : job_(job) {}

  std::string format_results(std::size_t) const override { return describe_results(job_); }
  Html page_section(const std::string&) const override { return job_section(job_); }

  void for_each_export(const ExportVisitor& visit) const override {
    const auto as_csv = [&](const trace::TextSink& sink) { sink(suite_as_csv(job_.suite())); };
    const auto as_json = [&](const trace::TextSink& sink) { sink(suite_as_json(job_)); };
    visit({ExportFormat::Csv, "the suite", as_csv, !has_work_left()});
    visit({ExportFormat::Suite, "the suite", as_json, !has_work_left()});
  }
  CsvExport csv_export() const override { return {outputs::suite_csv, "whole suite"}; }

  bool has_work_left() const override { return !job_.is_finished(0); }
  std::string format_progress(const ProgressSnapshot& snapshot) const override {
    const auto& [done, expected] = snapshot.progress;
    return expected == 1 ? "searching" : fmt::format("{} of {} decisions", done, expected.value_or(0));
  }

 private:
  const testgen::TestgenJob& job_;
};

}  // namespace

std::unique_ptr<JobPresenter> make_presenter(const testgen::TestgenJob& job) {
  return std::make_unique<TestgenPresenter>(job);
}

}  // namespace assay::report
