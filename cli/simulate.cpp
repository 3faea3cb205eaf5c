#include <fmt/format.h>

#include <algorithm>

#include "cli/answer_json.h"
#include "cli/check_options.h"
#include "cli/check_text.h"
#include "cli/commands.h"
#include "cli/figures.h"
#include "cli/opening.h"
#include "cli/text_table.h"
#include "kernel/jobs/replay.h"
#include "storage/store.h"

namespace assay::cli {
namespace {

/// With no property to decide, nothing else would end most runs.
constexpr std::uint32_t steps_of_a_glance = 10'000;

jobs::CheckRequest request_in_file(const SimulateCommand& command) {
  const SubjectOptions& given = command.subject;
  if (given.property_file || given.seed || given.max_steps ||
      !(given.properties.empty() && given.names.empty() && given.constants.empty())) {
    reject("a result file settles the properties, constants, seed and step cap of its runs",
           "choose with --job, --result and --run");
  }
  return as_check(find_job(load_campaign(given.model), command.job)).request();
}

jobs::CheckRequest request_of(const SimulateCommand& command) {
  if (storage::is_result_file(command.subject.model)) return request_in_file(command);
  if (command.job) reject("--job is for a result file, not a model");
  return read_subject(command.subject, fresh_seed());
}

std::vector<std::size_t> questions_of(const SimulateCommand& command, const jobs::CheckSubject& subject) {
  if (command.result && subject.question_count() > 0)
    return {command.result->whole(0, subject.question_count() - 1)};
  if (subject.is_sweep() && subject.strands().size() != 1) {
    reject("a run belongs to one point of a sweep",
           "give each constant one value, or choose a result with --result");
  }
  return subject.strands().empty() ? std::vector<std::size_t>{} : subject.strands().front();
}

void print_trace(const jobs::Replay& replay, bool csv) {
  const ir::Program& program = replay.instance().program;
  const std::span<const ir::Variable> variables =
      std::span(program.model.variables).first(program.state_size);
  const bool is_timed = program.model.time == ir::Time::Continuous;
  const bool has_actions = program.model.actions.size() > 1;

  Row header;
  const auto add_own = [&](const std::string& name) {
    header.push_back(std::ranges::count(variables, name, &ir::Variable::name) > 0 ? "#" + name : name);
  };
  add_own("step");
  if (is_timed) add_own("time");
  if (has_actions) add_own("action");
  for (const ir::Variable& variable : variables) header.push_back(variable.name);

  const auto row_of = [&](const sim::Visit& visit) {
    Row row{std::to_string(visit.step)};
    if (is_timed) row.push_back(csv ? fmt::format("{}", visit.time) : fmt::format("{:.9g}", visit.time));
    if (has_actions) row.push_back(program.model.actions[visit.action.value_or(ir::silent_action)]);
    for (std::size_t i = 0; i < variables.size(); ++i)
      row.push_back(to_string(variables[i].type, visit.state[i]));
    return row;
  };
  // The run is made again for each pass, since it may have more states than memory holds.
  const auto for_each_row = [&](const auto& take) {
    take(header);
    replay.for_each_state([&](const sim::Visit& visit) { take(row_of(visit)); });
  };
  if (csv) {
    for_each_row([](const Row& row) { print(fmt::format("{}\n", fmt::join(row, ","))); });
    return;
  }
  std::vector<std::size_t> widths;
  for_each_row([&](const Row& row) { widen(widths, row); });
  for_each_row([&](const Row& row) { print(align(row, widths)); });
}

std::string describe_outcomes(const jobs::Replay& replay, std::span<const std::string> labels) {
  std::string text = fmt::format("Run {} of seed {}", replay.run(), replay.rules().seed);
  if (labels.empty()) {
    const bool is_cut = replay.outcomes().front().verdict == sim::Verdict::Undecided;
    return text + (is_cut ? fmt::format(", cut off after {}; --max-steps shows more.\n",
                                        count_of(replay.rules().max_steps, "step"))
                          : ".\n");
  }
  text += ":\n";
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const sim::Outcome& outcome = replay.outcomes()[i];
    std::string verdict(name_of(outcome.verdict));
    if (const std::optional<double> reward = replay.reward(i)) {
      verdict =
          fmt::format("earns {}{}", outcome.verdict == sim::Verdict::Undecided ? "at least " : "", *reward);
    }
    text += fmt::format("  {}: {} after {}\n", labels[i], verdict, count_of(outcome.steps, "step"));
  }
  return text;
}

}  // namespace

Exit simulate(const SimulateCommand& command) {
  jobs::CheckRequest request = request_of(command);
  const jobs::CheckSubject subject(request);
  const std::vector<std::size_t> questions = questions_of(command, subject);
  if (questions.empty() && !command.subject.max_steps) request.rules.max_steps = steps_of_a_glance;
  const jobs::Replay replay(subject, questions, request.rules,
                            command.run ? command.run->whole(0, UINT64_MAX) : 0);

  std::vector<std::string> labels;
  labels.reserve(questions.size());
  for (const std::size_t question : questions) labels.push_back(title_of(subject, question));
  if (command.json) {
    print_json(replay, labels);
  } else {
    print_trace(replay, command.csv);
    flush_output();
    (command.csv ? tell : print)((command.csv ? "" : "\n") + describe_outcomes(replay, labels));
  }
  flush_output();
  if (const std::optional<Diagnostic> error = replay.error()) throw InputError({*error});
  return Exit::Done;
}

}  // namespace assay::cli
