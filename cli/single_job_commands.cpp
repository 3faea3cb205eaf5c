// The commands that make a campaign of one job.

#include "cli/campaign_session.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/leaf_options.h"
#include "cli/tesl.h"
#include "cluster/launcher.h"
#include "kernel/smc/check_job.h"

namespace assay::cli {

CampaignSpec single_job_spec(const std::string& file, const OptionalValue& seed,
                             const std::function<std::unique_ptr<Job>(std::uint64_t)>& make) {
  return {std::filesystem::path(file).stem().string(),
          {file},
          read_seed(seed),
          [make](std::uint64_t chosen_seed) {
            std::vector<coordinator::NamedJob> one;
            one.push_back({"", make(chosen_seed)});
            return one;
          }};
}

CampaignSpec make_campaign_spec(const CheckCommand& command) {
  const InputOptions& input_options = command.check.input;
  const smc::CheckRequest request =
      read_check_request(command.check, 0, command.session.time_limit.has_value());
  return single_job_spec(input_options.model, input_options.seed, [request](std::uint64_t seed) {
    smc::CheckRequest seeded = request;
    seeded.rules.seed = seed;
    return std::make_unique<smc::CheckJob>(seeded);
  });
}

CampaignSpec make_campaign_spec(const VerifyCommand& command) {
  CampaignSpec spec =
      single_job_spec(command.verify.input.model, {},
                      [options = command.verify](std::uint64_t) { return make_job(options); });
  spec.seed = 0;  // Nothing is drawn.
  return spec;
}

CampaignSpec make_campaign_spec(const ArgueCommand& command) {
  return single_job_spec(command.argue.file, command.argue.seed,
                         [options = command.argue](std::uint64_t seed) { return make_job(options, seed); });
}

CampaignSpec make_campaign_spec(const TeslCommand& command) {
  CampaignSpec spec =
      single_job_spec(command.tesl.file.value_or("tesl"), command.tesl.seed,
                      [options = command.tesl](std::uint64_t seed) { return make_job(options, seed); });
  // Only @event-concretize draws, and a specification should give the same run each time.
  spec.seed = spec.seed.value_or(0);
  return spec;
}

ExitStatus run_check_command(const CheckCommand& command, const std::string& command_line,
                             proto::Transport& workers) {
  const CampaignSession session(command.session);
  const bool wants_file = cluster::launched_rank() || command.check.keep_verdicts;
  return session.start(make_campaign_spec(command), command.output, wants_file, command_line, workers);
}

ExitStatus run_verify_command(const VerifyCommand& command, const std::string& command_line,
                              proto::Transport& workers) {
  return CampaignSession(command.session)
      .start(make_campaign_spec(command), command.output, cluster::launched_rank().has_value(), command_line,
             workers);
}

ExitStatus run_argue_command(const ArgueCommand& command, const std::string& command_line,
                             proto::Transport& workers) {
  return CampaignSession(command.session)
      .start(make_campaign_spec(command), command.output, cluster::launched_rank().has_value(), command_line,
             workers);
}

}  // namespace assay::cli
