#include "cli/campaign_exports.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output_file.h"
#include "cli/suite_file.h"
#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/vcd_writer.h"
#include "kernel/support/text.h"
#include "report/text/argue_graph.h"
#include "report/text/counterexample.h"
#include "report/text/job_kinds.h"

namespace assay::cli {
namespace {

const OutputKind& kind_of_csv(const coordinator::Campaign& campaign) {
  return std::ranges::any_of(campaign.jobs, report::job_as<testgen::TestgenJob>) ? outputs::suite_csv
                                                                                 : outputs::counterexample;
}

}  // namespace

/// Files of one kind.
class CampaignExports::FileSeries {
 public:
  FileSeries(CampaignExports& all, const std::optional<std::string>& first, const OutputKind& kind)
      : all_(all), first_(first), kind_(kind) {}

  void add(const std::string& subject, const std::function<void(const trace::TextSink&)>& write) try {
    if (!first_) return;
    ++count_;
    std::string text;
    write([&](std::string_view piece) { text += piece; });
    OutputFile file{numbered_name(*first_, count_), kind_, all_.options_.force, all_.protected_files_};
    if (count_ == 1) std::erase(file.protected_files, *first_);
    while (count_ > 1 && !file.is_writable(text)) file.name = numbered_name(*first_, ++count_);
    all_.protected_files_.push_back(file.write(text));
    all_.messages_ += fmt::format("assay: {} is in {}\n", printable(subject), all_.protected_files_.back());
  } catch (const MachineError& error) {
    all_.messages_ += fmt::format("assay: error: {}\n", error.what());
    all_.has_failed_ = true;
  }

  void finish(std::string_view kind) const {
    if (first_ && count_ == 0)
      all_.messages_ += fmt::format("assay: there is no {}, so {} is not written\n", kind, *first_);
  }

 private:
  CampaignExports& all_;
  const std::optional<std::string>& first_;
  const OutputKind& kind_;
  int count_ = 0;
};

CampaignExports::CampaignExports(const coordinator::Campaign& campaign, ExportOptions options,
                                 StringList protected_files)
    : campaign_(campaign), options_(std::move(options)), protected_files_(std::move(protected_files)) {
  if (campaign.file) protected_files_.push_back(campaign.file->name);
  for (const coordinator::NamedJob& named : campaign.jobs)
    std::ranges::copy(report::files_of(named), std::back_inserter(protected_files_));
  const auto reserve = [&](const std::optional<std::string>& name, const OutputKind& kind) {
    if (!name) return;
    OutputFile{*name, kind, options_.force, protected_files_}.require_writable();
    protected_files_.push_back(*name);
  };
  reserve(options_.csv, kind_of_csv(campaign));
  reserve(options_.vcd, outputs::waveforms);
  reserve(options_.dot, outputs::argument_graph);
  reserve(options_.suite, outputs::suite_json);
}

bool CampaignExports::write() {
  if (!options_.csv && !options_.vcd && !options_.dot && !options_.suite) return true;
  FileSeries tables(*this, options_.csv, kind_of_csv(campaign_));
  FileSeries dumps(*this, options_.vcd, outputs::waveforms);
  FileSeries graphs(*this, options_.dot, outputs::argument_graph);
  FileSeries suites(*this, options_.suite, outputs::suite_json);
  for (const coordinator::NamedJob& named : campaign_.jobs) {
    const auto save = [&](const std::string& label, const std::unique_ptr<report::Counterexample>& found) {
      if (!found) return;
      tables.add("the run for " + label,
                 [&](const trace::TextSink& sink) { write_csv(found->trace(), sink); });
      dumps.add("the run for " + label, [&](const trace::TextSink& sink) {
        write_vcd(found->trace(), std::filesystem::path(report::files_of(named).front()).stem().string(),
                  sink);
      });
    };
    report::visit_job(
        named, [](const smc::CheckJob&) {}, [](const tesl::TeslJob&) {},
        [&](const testgen::TestgenJob& job) {
          if (!job.is_finished(0)) return;
          tables.add("the suite", [&](const trace::TextSink& sink) { sink(suite_as_csv(job.suite())); });
          suites.add("the suite", [&](const trace::TextSink& sink) { sink(suite_as_json(job)); });
        },
        [&](const verify::VerifyJob& job) {
          for (std::size_t query = 0; query < job.query_count(); ++query)
            save(job.title(query), report::counterexample_of(job, query));
        },
        [&](const verify::ArgueJob& job) {
          const argument::Assessment assessment = job.assessment();
          const std::string& root = assessment.nodes[assessment.root].name;
          save(root, report::counterexample_of(job, assessment));
          graphs.add("the graph of " + root, [&](const trace::TextSink& sink) {
            sink(report::argument_to_dot(job.plan(), assessment));
          });
        });
  }
  tables.finish(report::progress_unit(campaign_) == "unit" ? "whole suite" : "counterexample");
  suites.finish("whole suite");
  dumps.finish("counterexample");
  graphs.finish("argument");
  return !has_failed_;
}

StringList resume_arguments(const ExportOptions& options) {
  StringList words;
  for (const auto& [option, path] : {std::pair{"--csv", options.csv},
                                     {"--vcd", options.vcd},
                                     {"--dot", options.dot},
                                     {"--out", options.suite},
                                     {"--output-dir", options.folder}}) {
    if (path) words.insert(words.end(), {option, *path});
  }
  if (options.force && !words.empty()) words.emplace_back("--force");
  return words;
}

}  // namespace assay::cli
