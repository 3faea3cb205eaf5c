#include "report/campaign_exports.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/campaign_loader.h"
#include "kernel/support/file_names.h"
#include "kernel/support/text.h"
#include "report/files/output_file.h"
#include "report/presenters.h"

namespace assay::report {
namespace {

/// Only a job that is alone in its campaign can export something other than counterexamples.
CsvExport csv_export_of(const coordinator::Campaign& campaign) {
  return presenter_of(campaign.jobs.front())->csv_export();
}

}  // namespace

/// Writes the numbered files of one kind.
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
    const auto warn = [&](std::string_view warning) {
      all_.messages_ += fmt::format("assay: warning: {}\n", warning);
    };
    all_.protected_files_.push_back(file.write(text, warn));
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
                                 std::vector<std::string> protected_files)
    : campaign_(campaign), options_(std::move(options)), protected_files_(std::move(protected_files)) {
  std::ranges::copy(campaign::source_files_of(campaign), std::back_inserter(protected_files_));
  const auto reserve = [&](const std::optional<std::string>& name, const OutputKind& kind) {
    if (!name) return;
    OutputFile{*name, kind, options_.force, protected_files_}.require_writable();
    protected_files_.push_back(*name);
  };
  reserve(options_.csv, csv_export_of(campaign).kind);
  reserve(options_.vcd, outputs::waveforms);
  reserve(options_.dot, outputs::argument_graph);
  reserve(options_.suite, outputs::suite_json);
}

bool CampaignExports::write() {
  if (!options_.csv && !options_.vcd && !options_.dot && !options_.suite) return true;
  const CsvExport csv = csv_export_of(campaign_);
  FileSeries tables(*this, options_.csv, csv.kind);
  FileSeries dumps(*this, options_.vcd, outputs::waveforms);
  FileSeries graphs(*this, options_.dot, outputs::argument_graph);
  FileSeries suites(*this, options_.suite, outputs::suite_json);
  for (const coordinator::NamedJob& named : campaign_.jobs) {
    presenter_of(named)->for_each_export([&](const ExportedFile& file) {
      if (!file.is_complete) return;
      switch (file.format) {
        case ExportFormat::Csv: tables.add(file.subject, file.write); break;
        case ExportFormat::Vcd: dumps.add(file.subject, file.write); break;
        case ExportFormat::Dot: graphs.add(file.subject, file.write); break;
        case ExportFormat::Suite: suites.add(file.subject, file.write); break;
      }
    });
  }
  tables.finish(csv.noun);
  suites.finish("whole suite");
  dumps.finish("counterexample");
  graphs.finish("argument");
  return !has_failed_;
}

std::vector<std::string> resume_arguments(const ExportOptions& options) {
  std::vector<std::string> words;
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

}  // namespace assay::report
