#include "cli/job_kinds.h"

#include <algorithm>

namespace assay::cli {

std::vector<std::string> files_of(const front::Input& input) {
  std::vector<std::string> files{input.model.name};
  if (input.property_file) files.push_back(input.property_file->name);
  for (const Source& imported : input.imports) files.push_back(imported.name);
  return files;
}

std::vector<std::string> files_of(const coordinator::NamedJob& named) {
  std::vector<std::string> files;
  const auto add = [&](const front::Input& input) {
    std::ranges::copy(files_of(input), std::back_inserter(files));
  };
  by_kind(
      named,
      [&](const jobs::ArgueJob& job) {
        files.push_back(job.request().file.name);
        for (const auto& [key, input] : job.request().library) add(input);
      },
      [&](const jobs::TeslJob& job) { files.push_back(job.request().file.name); },
      [&](const auto& job) { add(job.request().input); });
  return files;
}

std::size_t result_count(const coordinator::NamedJob& named) {
  return by_kind(
      named, [](const jobs::CheckJob& job) { return job.inquiries().size(); },
      [](const jobs::VerifyJob& job) { return job.question_count(); },
      [](const jobs::ArgueJob& job) { return job.plan().steps.size(); },
      [](const auto&) { return std::size_t{1}; });
}

std::string_view unit_of(const coordinator::Campaign& campaign) {
  if (std::ranges::any_of(campaign.jobs, as<jobs::CheckJob>)) return "run";
  if (std::ranges::any_of(campaign.jobs, as<jobs::TestgenJob>)) return "unit";
  return std::ranges::any_of(campaign.jobs, as<jobs::LeafJob>) ? "leaf" : "instant";
}

}  // namespace assay::cli
