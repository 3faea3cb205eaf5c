#include "campaign/campaign_file_spec.h"

#include <filesystem>

#include "campaign/campaign_file.h"
#include "campaign/check_request_builder.h"
#include "campaign/job_builders.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::campaign {
namespace {

Span span_of_key(const JobEntry& job, std::string_view key) {
  const auto found = job.key_spans.find(key);
  return found != job.key_spans.end() ? found->second : job.span;
}

/// Makes an error say where in the campaign file it comes from.
void locate_in_campaign_file(Diagnostic& diagnostic, const JobEntry& job) {
  const std::shared_ptr<const Source> source = diagnostic.span.source;
  if (!source) {
    diagnostic.span = diagnostic.subjects.empty() ? job.span : span_of_key(job, diagnostic.subjects.front());
    return;
  }
  for (const Option option : {Option::Const, Option::Property, Option::Assume, Option::Importance}) {
    if (source->name != name_of(option)) continue;
    diagnostic.notes.push_back(
        fmt::format("at '{}'", printable(source->text.substr(diagnostic.span.begin, 40))));
    diagnostic.span = span_of_key(job, key_of(option));
    return;
  }
  if (source != job.span.source)
    diagnostic.notes.push_back(fmt::format("in job '{}' at {}", job.name, format_location(job.span)));
}

/// Calls `action` with the number of each job, and throws the errors of all jobs together.
void for_each_entry(const CampaignFile& file, const std::function<void(std::size_t)>& action) {
  Diagnostics errors;
  for (std::size_t i = 0; i < file.jobs.size(); ++i) {
    try {
      action(i);
    } catch (const InputError& error) {
      std::vector<Diagnostic> found = error.diagnostics();
      for (Diagnostic& diagnostic : found) locate_in_campaign_file(diagnostic, file.jobs[i]);
      errors.add(InputError(found));
    }
  }
  errors.throw_if_any();
}

std::vector<coordinator::NamedJob> make_jobs(const CampaignFile& file, std::uint64_t seed,
                                             bool has_time_limit, MessageSink& messages) {
  std::vector<coordinator::NamedJob> jobs(file.jobs.size());
  std::map<std::size_t, const smc::CheckJob*> checks;
  std::uint64_t query_count = 0;
  std::uint64_t family_size = 0;
  const auto check_query_count = [&] {
    if (query_count > frontends::max_queries)
      reject(fmt::format("with this job, the campaign has more than the limit of {} results",
                         frontends::max_queries));
  };
  for_each_entry(file, [&](std::size_t i) {
    check_query_count();  // Each further job could take as much memory as the largest campaign.
    const auto make_check = [&](const CheckOptions& options) -> std::unique_ptr<Job> {
      auto check =
          std::make_unique<smc::CheckJob>(make_check_request(options, seed, has_time_limit, messages));
      query_count += check->query_set().query_count();
      family_size += check->query_set().family_size();
      checks[i] = check.get();
      return check;
    };
    jobs[i] = {file.jobs[i].name,
               match(
                   file.jobs[i].options, make_check,
                   [&](const VerifyOptions& options) { return make_job(options, messages); },
                   [&](const ArgueOptions& options) { return make_job(options, seed, messages); },
                   [](const TeslOptions& options) { return make_job(options); })};
    check_query_count();
  });
  if (!file.family_wise) return jobs;
  // The number of intervals that must hold together is known only now, and each check's plan depends on it.
  for_each_entry(file, [&](std::size_t i) {
    if (!checks.contains(i)) return;
    smc::CheckRequest request = checks[i]->request();
    request.goal.family_size = family_size;
    jobs[i].job = std::make_unique<smc::CheckJob>(request);
  });
  return jobs;
}

}  // namespace

CampaignSpec load_campaign_file(const std::string& path, std::optional<std::uint64_t> seed,
                                bool has_time_limit, MessageSink& messages) {
  const Source source = read_source(path);
  const CampaignFile file = read_campaign_file(source);
  return {.stem = std::filesystem::path(path).stem().string(),
          .inputs = {path},
          .seed = seed ? seed : file.seed,
          .make_jobs =
              [file, has_time_limit, &messages](std::uint64_t chosen_seed) {
                return make_jobs(file, chosen_seed, has_time_limit, messages);
              },
          .campaign_file = source,
          .needs_result_file = true};
}

}  // namespace assay::campaign
