#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/sitting.h"
#include "cluster/launcher.h"

namespace assay::cli {

Blueprint blueprint_of(const CheckCommand& command) {
  const SubjectOptions& subject = command.check.subject;
  const auto make_jobs =
      [request = read_check(command.check, 0, command.sitting.time_limit.has_value())](std::uint64_t seed) {
        jobs::CheckRequest seeded = request;
        seeded.rules.seed = seed;
        std::vector<coordinator::NamedJob> one;
        one.push_back({"", std::make_unique<jobs::CheckJob>(seeded)});
        return one;
      };
  return {std::filesystem::path(subject.model).stem().string(),
          {subject.model, subject.property_file.value_or("")},
          read_seed(subject.seed),
          make_jobs};
}

Exit check(const CheckCommand& command, const std::string& command_line, proto::Transport& crew) {
  const Sitting sitting(command.sitting);
  const bool wants_file = cluster::launched_rank() || command.check.keep_verdicts;
  return sitting.start(blueprint_of(command), command.output, wants_file, command_line, crew);
}

}  // namespace assay::cli
