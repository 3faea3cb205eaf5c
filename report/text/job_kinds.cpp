#include "report/text/job_kinds.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/shell.h"

namespace assay::report {
namespace {

std::vector<std::string> names_of(const std::vector<const Source*>& sources) {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), &Source::name);
  return names;
}

}  // namespace

std::vector<const Source*> sources_of(const frontends::Input& input) {
  std::vector<const Source*> sources{&input.model};
  if (input.property_file) sources.push_back(&*input.property_file);
  for (const Source& imported : input.imports) sources.push_back(&imported);
  return sources;
}

std::vector<const Source*> sources_of(const coordinator::NamedJob& named) {
  return visit_job(
      named,
      [](const verify::ArgueJob& job) {
        std::vector<const Source*> sources{&job.request().file};
        for (const auto& [key, input] : job.request().library)
          std::ranges::copy(sources_of(input), std::back_inserter(sources));
        return sources;
      },
      [](const tesl::TeslJob& job) { return std::vector{&job.request().file}; },
      [](const auto& job) { return sources_of(job.request().input); });
}

std::vector<std::string> files_of(const frontends::Input& input) { return names_of(sources_of(input)); }

std::vector<std::string> files_of(const coordinator::NamedJob& named) { return names_of(sources_of(named)); }

std::string simulate_command(const coordinator::NamedJob& named, const std::string& result_file) {
  return fmt::format("assay simulate {}{}{}", shell_quote(result_file), named.name.empty() ? "" : " --job ",
                     named.name);
}

std::string_view status_of(const coordinator::NamedJob& named) {
  if (named.job->status() == JobStatus::Failed) return "error";
  const bool is_answered = visit_job(
      named, [](const smc::CheckJob& job) { return job.is_answered(); },
      [](const auto& job) {
        return job.progress().done == job.progress().expected && job.status() != JobStatus::OutOfBudget;
      });
  return is_answered ? "complete" : "interrupted";
}

std::size_t result_count(const coordinator::NamedJob& named) {
  return visit_job(
      named, [](const smc::CheckJob& job) { return job.query_states().size(); },
      [](const verify::VerifyJob& job) { return job.query_count(); },
      [](const verify::ArgueJob& job) { return job.plan().steps.size(); },
      [](const auto&) { return std::size_t{1}; });
}

std::string_view progress_unit(const coordinator::Campaign& campaign) {
  if (std::ranges::all_of(campaign.jobs, job_as<smc::CheckJob>)) return "run";
  if (std::ranges::all_of(campaign.jobs, job_as<verify::LeafJob>)) return "leaf";
  return std::ranges::all_of(campaign.jobs, job_as<tesl::TeslJob>) ? "instant" : "unit";
}

}  // namespace assay::report
