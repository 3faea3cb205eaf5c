#include "cli/campaign_loader.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/terminal.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/support/shell.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/leaf_job.h"
#include "report/files/output_file.h"
#include "report/text/outdated.h"

namespace assay::cli {
namespace {

std::optional<OpenedCampaign> load_if_exists(const std::string& file) {
  std::optional<storage::StoredCampaign> stored = storage::load(file);
  if (!stored) return std::nullopt;
  const bool is_damaged = stored->is_result_file_damaged;
  if (is_damaged) warn(fmt::format("'{}' is damaged, so the campaign is read from its journal", file));
  try {
    return OpenedCampaign{coordinator::restore_campaign(std::move(*stored)), file, true, false, is_damaged};
  } catch (const std::logic_error& error) {
    reject(fmt::format("'{}' is damaged: {}", file, error.what()));  // Edited, since its checksums hold.
  }
}

constexpr const char* choose_another_hint =
    "choose another --out; --force would discard what this file holds";

/// Of a file and a journal that cannot be read together, one may still have all the work.
std::optional<OpenedCampaign> load_unless_forced(const std::string& file, bool force) try {
  return load_if_exists(file);
} catch (const InputError& error) {
  if (storage::has_journal(file)) throw;
  if (force) return std::nullopt;
  Diagnostic diagnostic = error.diagnostics().front();
  diagnostic.notes.emplace_back(choose_another_hint);
  throw InputError({diagnostic});
}

void discard_outdated(Campaign& campaign) {
  for (const std::string& reason : campaign.outdated_reasons())
    note("outdated, and so worked out again: " + reason);
  campaign.upgrade();
}

bool can_resume_from(const coordinator::NamedJob& wanted, const coordinator::NamedJob& stored) {
  if (wanted.name != stored.name || wanted.job->kind() != stored.job->kind()) return false;
  const auto* argument = dynamic_cast<verify::ArgueJob*>(wanted.job.get());
  return wanted.job->identity() == stored.job->identity() ||
         (argument != nullptr &&
          argument->is_revision_of(*dynamic_cast<verify::ArgueJob*>(stored.job.get())));
}

/// Jobs of leaves are taken as they are wanted now, with all that the stored ones have found.
OpenedCampaign resume_with_edits(OpenedCampaign opened, Campaign wanted) {
  Campaign& stored = opened.campaign;
  discard_outdated(stored);  // Its models have just been read again, and are the same.
  for (std::uint32_t i = 0; i < stored.jobs.size(); ++i) {
    if (auto* tesl = dynamic_cast<tesl::TeslJob*>(stored.jobs[i].job.get()))
      tesl->reopen(dynamic_cast<tesl::TeslJob*>(wanted.jobs[i].job.get())->memory());
    auto* job = dynamic_cast<verify::LeafJob*>(wanted.jobs[i].job.get());
    if (job == nullptr) continue;
    stored.flush_unit_trackers(i);
    opened.is_edited = opened.is_edited || job->identity() != stored.jobs[i].job->identity();
    job->inherit_results(*dynamic_cast<verify::LeafJob*>(stored.jobs[i].job.get()));
    stored.jobs[i] = std::move(wanted.jobs[i]);
    stored.seed = wanted.seed;
    stored.file = wanted.file;
  }
  return opened;
}

}  // namespace

Campaign CampaignSpec::build(std::uint64_t default_seed) const {
  Campaign campaign{.seed = seed.value_or(default_seed), .file = campaign_file};
  campaign.jobs = make_jobs(campaign.seed);
  campaign.id = campaign.fingerprint();
  return campaign;
}

OpenedCampaign open_campaign(const CampaignSpec& spec, const OutputOptions& output) {
  const auto protect = [&](const std::string& input) {
    std::error_code missing;
    if (output.file && std::filesystem::equivalent(*output.file, input, missing))
      reject(fmt::format("--out would overwrite '{}', which is an input", input));
  };
  std::ranges::for_each(spec.inputs, protect);
  std::optional<OpenedCampaign> stored =
      output.file ? load_unless_forced(*output.file, output.force) : std::nullopt;
  Campaign wanted = spec.build(stored ? stored->campaign.seed : fresh_seed());
  for (const coordinator::NamedJob& job : wanted.jobs) {
    std::ranges::for_each(job.job->file_names(), protect);
  }
  const std::string file = output.file.value_or(fmt::format("{}-{:08x}.h5", spec.stem, wanted.id >> 32U));
  if (stored && std::ranges::equal(wanted.jobs, stored->campaign.jobs, can_resume_from))
    return resume_with_edits(std::move(*stored), std::move(wanted));
  if (stored && !output.force) {
    throw InputError(
        {{.message = fmt::format("'{}' holds another campaign", file),
          .hint = choose_another_hint,
          .notes = {
              "it was made by: " + stored->campaign.command,
              fmt::format("`assay resume {}` goes on with that, and takes a tighter --epsilon or more --runs",
                          shell_quote(file))}}});
  }
  return {std::move(wanted), file};
}

void upgrade_campaign(Campaign& campaign) {
  if (std::vector<std::string> notes = report::suspected_misparses(campaign); !notes.empty()) {
    notes.push_back("it was made by: " + campaign.command);
    throw InputError(
        {{.message = "this campaign cannot go on from the model that is stored with it",
          .hint = "give its command again, without --force: with this file as --out it goes on if "
                  "the model is read as it was, and with another it starts anew",
          .notes = std::move(notes)}});
  }
  discard_outdated(campaign);
}

std::pair<Campaign, report::CampaignStatus> load_with_status(const std::string& result_file) {
  // Asked before and after, since the campaign may start or end while it is read.
  const bool was_being_written = storage::is_being_written(result_file);
  Campaign campaign = load_campaign(result_file);
  report::CampaignStatus campaign_status =
      report::status_of_campaign(campaign, was_being_written || storage::is_being_written(result_file));
  return {std::move(campaign), std::move(campaign_status)};
}

OpenedCampaign open_result_file(const std::string& result_file) {
  std::optional<OpenedCampaign> opened = load_if_exists(result_file);
  if (!opened) reject(fmt::format("there is no file '{}'", result_file));
  return std::move(*opened);
}

Campaign load_campaign(const std::string& result_file) {
  Campaign campaign = open_result_file(result_file).campaign;
  for (const std::string& problem : report::suspected_misparses(campaign)) warn(problem);
  return campaign;
}

void back_up_damaged_file(const OpenedCampaign& opened) {
  namespace fs = std::filesystem;
  if (!opened.is_damaged) return;
  std::string name;
  for (int number = 1; fs::exists(name = report::numbered_name(opened.file + ".damaged", number));) ++number;
  fs::copy_file(opened.file, name);
  note(fmt::format("{} is restored, and its damaged bytes are kept in {}", opened.file, name));
}

}  // namespace assay::cli
