// The commands that make a campaign of one job.

#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/leaf_options.h"
#include "cli/sitting.h"
#include "cli/tesl.h"
#include "cluster/launcher.h"

namespace assay::cli {

Blueprint of_one_job(const std::string& file, const Option& seed,
                     const std::function<std::unique_ptr<jobs::Job>(std::uint64_t)>& make) {
  return {
      std::filesystem::path(file).stem().string(), {file}, read_seed(seed), [make](std::uint64_t settled) {
        std::vector<coordinator::NamedJob> one;
        one.push_back({"", make(settled)});
        return one;
      }};
}

Blueprint blueprint_of(const CheckCommand& command) {
  const SubjectOptions& subject = command.check.subject;
  const jobs::CheckRequest request = read_check(command.check, 0, command.sitting.time_limit.has_value());
  return of_one_job(subject.model, subject.seed, [request](std::uint64_t seed) {
    jobs::CheckRequest seeded = request;
    seeded.rules.seed = seed;
    return std::make_unique<jobs::CheckJob>(seeded);
  });
}

Blueprint blueprint_of(const VerifyCommand& command) {
  Blueprint blueprint = of_one_job(command.verify.subject.model, {},
                                   [options = command.verify](std::uint64_t) { return make_job(options); });
  blueprint.seed = 0;  // Nothing is drawn.
  return blueprint;
}

Blueprint blueprint_of(const ArgueCommand& command) {
  return of_one_job(command.argue.file, command.argue.seed,
                    [options = command.argue](std::uint64_t seed) { return make_job(options, seed); });
}

Blueprint blueprint_of(const TeslCommand& command) {
  Blueprint blueprint =
      of_one_job(command.tesl.file.value_or("tesl"), command.tesl.seed,
                 [options = command.tesl](std::uint64_t seed) { return make_job(options, seed); });
  // Only @event-concretize draws, and a specification should give the same run each time.
  blueprint.seed = blueprint.seed.value_or(0);
  return blueprint;
}

Exit check(const CheckCommand& command, const std::string& command_line, proto::Transport& crew) {
  const Sitting sitting(command.sitting);
  const bool wants_file = cluster::launched_rank() || command.check.keep_verdicts;
  return sitting.start(blueprint_of(command), command.output, wants_file, command_line, crew);
}

Exit verify_model(const VerifyCommand& command, const std::string& command_line, proto::Transport& crew) {
  return Sitting(command.sitting)
      .start(blueprint_of(command), command.output, cluster::launched_rank().has_value(), command_line, crew);
}

Exit argue(const ArgueCommand& command, const std::string& command_line, proto::Transport& crew) {
  return Sitting(command.sitting)
      .start(blueprint_of(command), command.output, cluster::launched_rank().has_value(), command_line, crew);
}

}  // namespace assay::cli
