#include "cli/opening.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/terminal.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

std::optional<Campaign> load_if_there(const std::string& file) {
  std::optional<storage::Stored> stored = storage::load(file);
  if (!stored) return std::nullopt;
  try {
    return coordinator::restore(std::move(*stored));
  } catch (const std::logic_error& error) {
    reject(fmt::format("'{}' is damaged: {}", file, error.what()));  // Edited, since its checksums hold.
  }
}

std::optional<Campaign> load_unless_forced(const std::string& file, bool force) try {
  return load_if_there(file);
} catch (const InputError& error) {
  if (force) return std::nullopt;
  Diagnostic refusal = error.diagnostics().front();
  refusal.notes.emplace_back("choose another --out, or give --force to replace it");
  throw InputError({refusal});
}

bool may_follow(const coordinator::NamedJob& wanted, const coordinator::NamedJob& stored) {
  if (wanted.name != stored.name || wanted.job->kind() != stored.job->kind()) return false;
  const auto* argument = as<jobs::ArgueJob>(wanted);
  return wanted.job->identity() == stored.job->identity() ||
         (argument != nullptr && argument->is_revision_of(*as<jobs::ArgueJob>(stored)));
}

/// Jobs of leaves are taken as they are wanted now, with all that the stored ones have found.
Opened carry_on(Campaign stored, Campaign wanted, const std::string& file) {
  upgrade(stored);
  bool is_edited = false;
  for (std::uint32_t i = 0; i < stored.jobs.size(); ++i) {
    if (auto* tesl = as<jobs::TeslJob>(stored.jobs[i]))
      tesl->reopen(as<jobs::TeslJob>(wanted.jobs[i])->memory());
    auto* job = as<jobs::LeafJob>(wanted.jobs[i]);
    if (job == nullptr) continue;
    stored.close_ledgers(i);
    is_edited = is_edited || job->identity() != stored.jobs[i].job->identity();
    job->inherit(*as<jobs::LeafJob>(stored.jobs[i]));
    stored.jobs[i] = std::move(wanted.jobs[i]);
    stored.seed = wanted.seed;
    stored.file = wanted.file;
  }
  return {std::move(stored), file, true, is_edited};
}

}  // namespace

Campaign Blueprint::build(std::uint64_t otherwise_seed) const {
  Campaign campaign{.seed = seed.value_or(otherwise_seed), .file = campaign_file};
  campaign.jobs = make_jobs(campaign.seed);
  campaign.id = campaign.fingerprint();
  return campaign;
}

Opened open_campaign(const Blueprint& blueprint, const OutputOptions& output) {
  const auto protect = [&](const std::string& input) {
    std::error_code missing;
    if (output.file && std::filesystem::equivalent(*output.file, input, missing))
      reject(fmt::format("--out would overwrite '{}', which is an input", input));
  };
  std::ranges::for_each(blueprint.inputs, protect);
  std::optional<Campaign> stored =
      output.file ? load_unless_forced(*output.file, output.force) : std::nullopt;
  Campaign wanted = blueprint.build(stored ? stored->seed : fresh_seed());
  for (const coordinator::NamedJob& job : wanted.jobs) {
    std::ranges::for_each(files_of(job), protect);
  }
  const std::string file =
      output.file.value_or(fmt::format("{}-{:08x}.h5", blueprint.stem, wanted.id >> 32U));
  if (stored && std::ranges::equal(wanted.jobs, stored->jobs, may_follow))
    return carry_on(std::move(*stored), std::move(wanted), file);
  if (stored && !output.force) {
    throw InputError(
        {{.message = fmt::format("'{}' holds another campaign", file),
          .hint = "choose another --out, or give --force to replace it",
          .notes = {
              "it was made by: " + stored->command,
              fmt::format("`assay resume {}` goes on with that, and takes a tighter --epsilon or more --runs",
                          shell_word(file))}}});
  }
  return {std::move(wanted), file};
}

void upgrade(Campaign& campaign) {
  for (const std::string& reason : campaign.outdated()) note("outdated, and so worked out again: " + reason);
  campaign.upgrade();
}

std::pair<Campaign, Standing> look_at(const std::string& result_file) {
  // Asked before and after, since the campaign may start or end while it is read.
  const bool was_being_written = storage::is_being_written(result_file);
  Campaign campaign = load_campaign(result_file);
  Standing standing = standing_of(campaign, was_being_written || storage::is_being_written(result_file));
  return {std::move(campaign), std::move(standing)};
}

Campaign load_campaign(const std::string& result_file) {
  std::optional<Campaign> campaign = load_if_there(result_file);
  if (!campaign) reject(fmt::format("there is no file '{}'", result_file));
  return std::move(*campaign);
}

}  // namespace assay::cli
