#include "cli/exports.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output_file.h"
#include "cli/suite_file.h"
#include "cli/words/argue_graph.h"
#include "cli/words/counterexample.h"
#include "cli/words/job_kinds.h"
#include "kernel/base/text.h"
#include "kernel/trace/columns.h"
#include "kernel/trace/vcd.h"

namespace assay::cli {
namespace {

const OutputKind& kind_of_csv(const coordinator::Campaign& campaign) {
  return std::ranges::any_of(campaign.jobs, as<jobs::TestgenJob>) ? outputs::suite_csv
                                                                  : outputs::counterexample;
}

}  // namespace

/// Files of one kind.
class Exports::Series {
 public:
  Series(Exports& all, const std::optional<std::string>& first, const OutputKind& kind)
      : all_(all), first_(first), kind_(kind) {}

  void add(const std::string& subject, const std::function<void(const trace::Sink&)>& write) try {
    if (!first_) return;
    ++count_;
    std::string text;
    write([&](std::string_view piece) { text += piece; });
    OutputFile file{numbered_name(*first_, count_), kind_, all_.options_.force, all_.needed_};
    if (count_ == 1) std::erase(file.needed, *first_);
    while (count_ > 1 && !file.is_writable(text)) file.name = numbered_name(*first_, ++count_);
    all_.needed_.push_back(file.write(text));
    all_.messages_ += fmt::format("assay: {} is in {}\n", printable(subject), all_.needed_.back());
  } catch (const MachineError& error) {
    all_.messages_ += fmt::format("assay: error: {}\n", error.what());
    all_.has_failed_ = true;
  }

  void finish(std::string_view kind) const {
    if (first_ && count_ == 0)
      all_.messages_ += fmt::format("assay: there is no {}, so {} is not written\n", kind, *first_);
  }

 private:
  Exports& all_;
  const std::optional<std::string>& first_;
  const OutputKind& kind_;
  int count_ = 0;
};

Exports::Exports(const coordinator::Campaign& campaign, ExportOptions options, Words needed)
    : campaign_(campaign), options_(std::move(options)), needed_(std::move(needed)) {
  if (campaign.file) needed_.push_back(campaign.file->name);
  for (const coordinator::NamedJob& named : campaign.jobs)
    std::ranges::copy(files_of(named), std::back_inserter(needed_));
  const auto reserve = [&](const std::optional<std::string>& name, const OutputKind& kind) {
    if (!name) return;
    OutputFile{*name, kind, options_.force, needed_}.require_writable();
    needed_.push_back(*name);
  };
  reserve(options_.csv, kind_of_csv(campaign));
  reserve(options_.vcd, outputs::waveforms);
  reserve(options_.dot, outputs::argument_graph);
  reserve(options_.suite, outputs::suite_json);
}

bool Exports::write() {
  if (!options_.csv && !options_.vcd && !options_.dot && !options_.suite) return true;
  Series tables(*this, options_.csv, kind_of_csv(campaign_));
  Series dumps(*this, options_.vcd, outputs::waveforms);
  Series graphs(*this, options_.dot, outputs::argument_graph);
  Series suites(*this, options_.suite, outputs::suite_json);
  for (const coordinator::NamedJob& named : campaign_.jobs) {
    const auto save = [&](const std::string& label, const std::unique_ptr<Counterexample>& found) {
      if (!found) return;
      tables.add("the run for " + label, [&](const trace::Sink& sink) { write_csv(found->trace(), sink); });
      dumps.add("the run for " + label, [&](const trace::Sink& sink) {
        write_vcd(found->trace(), std::filesystem::path(files_of(named).front()).stem().string(), sink);
      });
    };
    by_kind(
        named, [](const jobs::CheckJob&) {}, [](const jobs::TeslJob&) {},
        [&](const jobs::TestgenJob& job) {
          if (!job.is_finished(0)) return;
          tables.add("the suite", [&](const trace::Sink& sink) { sink(suite_as_csv(job.suite())); });
          suites.add("the suite", [&](const trace::Sink& sink) { sink(suite_as_json(job)); });
        },
        [&](const jobs::VerifyJob& job) {
          for (std::size_t question = 0; question < job.question_count(); ++question)
            save(job.title(question), counterexample_of(job, question));
        },
        [&](const jobs::ArgueJob& job) {
          const argument::Assessment assessment = job.assessment();
          const std::string& root = assessment.nodes[assessment.root].name;
          save(root, counterexample_of(job, assessment));
          graphs.add("the graph of " + root,
                     [&](const trace::Sink& sink) { sink(draw(job.plan(), assessment)); });
        });
  }
  tables.finish(unit_of(campaign_) == "unit" ? "whole suite" : "counterexample");
  suites.finish("whole suite");
  dumps.finish("counterexample");
  graphs.finish("argument");
  return !has_failed_;
}

Words resume_arguments(const ExportOptions& options) {
  Words words;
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
