#include "campaign/campaign_loader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "campaign/outdated_results.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/support/file_names.h"
#include "kernel/support/option.h"
#include "kernel/support/shell.h"

namespace assay::campaign {
namespace {

std::optional<OpenedCampaign> load_if_exists(const std::string& file, MessageSink& messages) {
  std::optional<storage::StoredCampaign> stored = storage::load(file);
  if (!stored) return std::nullopt;
  const bool is_damaged = stored->is_result_file_damaged;
  if (is_damaged)
    messages.warn(fmt::format("'{}' is damaged, so the campaign is read from its journal", file));
  if (stored->is_journal_damaged)
    messages.warn(
        fmt::format("the journal of '{}' is damaged, so the work after that point is not counted", file));
  try {
    return OpenedCampaign{.campaign = coordinator::restore_campaign(std::move(*stored)),
                          .file = file,
                          .is_resumed = true,
                          .is_damaged = is_damaged};
  } catch (const std::logic_error& error) {
    // The checksums are right but the contents are inconsistent, so the file must have been edited.
    reject(fmt::format("'{}' is damaged: {}", file, error.what()));
  }
}

std::string choose_another_hint() {
  return fmt::format("choose another {}; {} would discard what this file holds", Option::Out, Option::Force);
}

/// If a result file and its journal cannot be read together, one of them may still hold all the work. So not
/// even `force` replaces them.
std::optional<OpenedCampaign> load_unless_forced(const std::string& file, bool force,
                                                 MessageSink& messages) try {
  return load_if_exists(file, messages);
} catch (const InputError& error) {
  if (storage::has_journal(file)) throw;
  if (force) return std::nullopt;
  Diagnostic diagnostic = error.diagnostics().front();
  diagnostic.notes.push_back(choose_another_hint());
  throw InputError({diagnostic});
}

bool can_continue(const coordinator::NamedJob& wanted, const coordinator::NamedJob& stored) {
  return wanted.name == stored.name && wanted.job->kind() == stored.job->kind() &&
         wanted.job->can_continue(*stored.job);
}

/// A job that can reuse results after an edit is replaced by its new version, which inherits the stored ones.
/// Any other job stays as it is stored, and only gets the new budget.
OpenedCampaign continue_stored(OpenedCampaign opened, Campaign wanted, MessageSink& messages) {
  Campaign& stored = opened.campaign;
  // The models have just been read again and match the stored ones, so the stored ones were not misparsed.
  discard_outdated_results(stored, messages);
  for (std::uint32_t i = 0; i < stored.jobs.size(); ++i) {
    Job& stored_job = *stored.jobs[i].job;
    Job& wanted_job = *wanted.jobs[i].job;
    if (!wanted_job.traits().is_incremental) {
      stored_job.extend({.budget = wanted_job.budget()});
      continue;
    }
    stored.flush_unit_trackers(i);
    opened.is_edited = opened.is_edited || wanted_job.identity() != stored_job.identity();
    wanted_job.inherit_results(stored_job);
    stored.jobs[i] = std::move(wanted.jobs[i]);
    stored.seed = wanted.seed;
    stored.file = wanted.file;
  }
  return opened;
}

void reject_if_input(const ResultFileOptions& output, const std::string& input) {
  std::error_code missing;
  if (output.file && std::filesystem::equivalent(*output.file, input, missing))
    reject(fmt::format("{} would overwrite '{}', which is an input", Option::Out, input));
}

}  // namespace

OpenedCampaign open_campaign(const CampaignSpec& spec, const ResultFileOptions& output,
                             MessageSink& messages) {
  for (const std::string& input : spec.inputs) reject_if_input(output, input);
  std::optional<OpenedCampaign> stored =
      output.file ? load_unless_forced(*output.file, output.force, messages) : std::nullopt;
  Campaign wanted = spec.build(stored ? stored->campaign.seed : fresh_seed());
  for (const coordinator::NamedJob& named : wanted.jobs) {
    for (const Source* source : named.job->sources()) reject_if_input(output, source->name);
  }
  const std::string file = output.file.value_or(fmt::format("{}-{:08x}.h5", spec.stem, wanted.id >> 32U));
  if (stored && std::ranges::equal(wanted.jobs, stored->campaign.jobs, can_continue))
    return continue_stored(std::move(*stored), std::move(wanted), messages);
  if (stored && !output.force) {
    throw InputError(
        {{.message = fmt::format("'{}' holds another campaign", file),
          .hint = choose_another_hint(),
          .notes = {"it was made by: " + stored->campaign.command,
                    fmt::format("`assay resume {}` goes on with that, and takes a tighter {} or more {}",
                                shell_quote(file), Option::Epsilon, Option::Runs)}}});
  }
  return {std::move(wanted), file};
}

OpenedCampaign open_result_file(const std::string& file, MessageSink& messages) {
  std::optional<OpenedCampaign> opened = load_if_exists(file, messages);
  if (!opened) reject(fmt::format("there is no file '{}'", file));
  return std::move(*opened);
}

Campaign load_campaign(const std::string& file, MessageSink& messages) {
  Campaign campaign = open_result_file(file, messages).campaign;
  for (const std::string& problem : suspected_misparses(campaign)) messages.warn(problem);
  return campaign;
}

void prepare_store(storage::CampaignStore& store, const OpenedCampaign& opened, MessageSink& messages) {
  if (!opened.is_resumed) store.discard_journal();
  if (!opened.is_damaged) return;
  std::string copy;
  for (int number = 1; std::filesystem::exists(copy = numbered_name(opened.file + ".damaged", number));)
    ++number;
  std::filesystem::copy_file(opened.file, copy);
  messages.note(fmt::format("{} is restored, and its damaged bytes are kept in {}", opened.file, copy));
}

StringList source_files_of(const Campaign& campaign) {
  StringList files;
  if (campaign.file) files.push_back(campaign.file->name);
  for (const coordinator::NamedJob& named : campaign.jobs)
    std::ranges::copy(named.job->file_names(), std::back_inserter(files));
  return files;
}

const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name) {
  if (!name && campaign.jobs.size() == 1) return campaign.jobs.front();
  StringList names;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (named.name == name) return named;
    names.push_back(named.name);
  }
  reject(name ? fmt::format("this campaign has no job '{}'", *name) : "this campaign has several jobs",
         names.front().empty()
             ? fmt::format("it was not made from a campaign file: leave out {}", Option::Job)
             : fmt::format("{} takes {}", Option::Job, fmt::join(names, ", ")));
}

}  // namespace assay::campaign
