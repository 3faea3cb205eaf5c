#include "campaign/campaign_spec.h"

#include <filesystem>
#include <random>

#include "campaign/check_request_builder.h"
#include "campaign/job_builders.h"
#include "campaign/option_value.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/environment.h"

namespace assay::campaign {
namespace {

CampaignSpec single_job_spec(const std::string& file, std::optional<std::uint64_t> seed,
                             const std::function<std::unique_ptr<Job>(std::uint64_t)>& make) {
  return {std::filesystem::path(file).stem().string(), {file}, seed, [make](std::uint64_t chosen_seed) {
            std::vector<coordinator::NamedJob> one;
            one.push_back({"", make(chosen_seed)});
            return one;
          }};
}

}  // namespace

Campaign CampaignSpec::build(std::uint64_t default_seed) const {
  Campaign campaign{.seed = seed.value_or(default_seed), .file = campaign_file};
  campaign.jobs = make_jobs(campaign.seed);
  campaign.id = campaign.fingerprint();
  return campaign;
}

std::uint64_t fresh_seed() {
  constexpr const char* variable = "ASSAY_SEED";
  if (const std::string text = environment_variable(variable).value_or(""); !text.empty())
    return OptionValue{variable, text}.within(valid::natural);
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53U) - 1)(device);
}

CampaignSpec make_spec(const CheckOptions& options, bool has_time_limit, MessageSink& messages) {
  CampaignSpec spec = single_job_spec(
      options.input.model, options.input.seed,
      [request = make_check_request(options, 0, has_time_limit, messages)](std::uint64_t seed) mutable {
        request.rules.seed = seed;
        return std::make_unique<smc::CheckJob>(request);
      });
  spec.needs_result_file = options.keep_verdicts;
  return spec;
}

CampaignSpec make_spec(const VerifyOptions& options, MessageSink& messages) {
  return single_job_spec(options.input.model, 0,
                         [options, &messages](std::uint64_t) { return make_job(options, messages); });
}

CampaignSpec make_spec(const ArgueOptions& options, MessageSink& messages) {
  return single_job_spec(options.file, options.seed, [options, &messages](std::uint64_t seed) {
    return make_job(options, seed, messages);
  });
}

CampaignSpec make_spec(const TeslOptions& options) {
  return single_job_spec(options.file.value_or("tesl"), options.seed.value_or(0),
                         [options](std::uint64_t) { return make_job(options); });
}

CampaignSpec make_spec(const TestgenOptions& options, MessageSink& messages) {
  CampaignSpec spec =
      single_job_spec(options.input.model, options.input.seed.value_or(0),
                      [options, &messages](std::uint64_t) { return make_job(options, messages); });
  if (options.driver) spec.inputs.push_back(*options.driver);
  return spec;
}

}  // namespace assay::campaign
