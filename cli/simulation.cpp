#include "cli/simulation.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cli/check_options.h"
#include "cli/opening.h"
#include "cli/terminal.h"
#include "cli/tolerances.h"
#include "cli/words/check_text.h"
#include "kernel/trace/columns.h"
#include "kernel/trace/selection.h"
#include "storage/store.h"

namespace assay::cli {
namespace {

/// With no property that the user wants decided, nothing else would end most runs.
constexpr std::uint32_t steps_of_a_glance = 10'000;

using Questions = std::vector<std::size_t>;

/// What a run is made from.
struct Recipe {
  jobs::CheckRequest request;
  std::vector<jobs::Inquiry> inquiries;  ///< By question, if they are from a result file.

  std::optional<methods::Tuning> tuning_for(const Questions& questions) const {
    const auto is_tuned = [&](std::size_t question) { return inquiries[question].tuning.has_value(); };
    if (inquiries.empty() || std::ranges::none_of(questions, is_tuned)) return std::nullopt;
    if (questions.size() > 1) reject("these results do not share their runs", "choose one with --result");
    if (inquiries[questions.front()].is_piloting())
      reject("this result has no runs yet, since its pilot has not finished");
    return inquiries[questions.front()].tuning;
  }
};

Recipe recipe_in_file(const SimulateCommand& command) {
  const SubjectOptions& given = command.subject;
  if (!given.parts.empty() || given.property_file || given.seed || given.max_steps || given.horizon ||
      given.scheduler || !(given.properties.empty() && given.names.empty() && given.constants.empty())) {
    reject(
        "a result file settles the properties, constants, seed, horizon, scheduler and step cap of its runs",
        "choose with --job, --result and --run");
  }
  const Campaign campaign = load_campaign(given.model);
  const auto* check = as<jobs::CheckJob>(find_job(campaign, command.job));
  if (check == nullptr)
    reject("this job has no numbered runs",
           "save a counterexample with `assay resume FILE --csv run.csv`, and give that to --inputs");
  for (const std::string& reason : check->outdated())
    warn("the runs may not be those of this outdated result: " + reason);
  return {check->request(), check->inquiries()};
}

Recipe recipe_of(const SimulateCommand& command) {
  if (storage::is_result_file(command.subject.model)) return recipe_in_file(command);
  if (command.job) reject("--job is for a result file, not a model");
  return {read_subject(command.subject, fresh_seed())};
}

Questions questions_of(const SimulateCommand& command, const jobs::CheckSubject& subject) {
  if (command.result && subject.question_count() == 0)
    reject("with no property, there is no --result to choose");
  if (command.result) {
    const std::size_t question = command.result->whole(0, subject.question_count() - 1);
    if (subject.property(question).is_compound)
      reject("this result is worked out from others, and has no runs of its own",
             "its terms are in the rows after it");
    return {question};
  }
  if (subject.is_sweep() && subject.strands().size() != 1) {
    if (subject.start(0))
      reject("a run has one initial state, and one value of each constant",
             "number it as in --const init=0, or choose a result with --result");
    reject("a run belongs to one point of a sweep",
           "give each constant one value, or choose a result with --result");
  }
  return subject.sampled_questions();
}

bool chooses_properties(const SimulateCommand& command) {
  const SubjectOptions& given = command.subject;
  return given.property_file || !given.properties.empty() || !given.names.empty() || command.result ||
         storage::is_result_file(given.model);
}

bool names_a_run(const SimulateCommand& command) { return command.subject.seed && command.run; }

/// A file sets the length of the run unless the user does. Its times may be those of a wall clock, and must
/// not start a run of days.
std::uint32_t step_limit_of_files(const SubjectOptions& given) {
  return given.horizon || given.max_steps ? largest_step_cap : sim::RunRules{}.max_steps;
}

jobs::CheckSubject with_horizon(jobs::CheckRequest request, std::uint32_t horizon) {
  request.horizons = {horizon};
  return jobs::CheckSubject(request);
}

/// `instance` is that of the questions. Throws the errors that a horizon would not mend.
Questions without_those_needing_a_horizon(const jobs::CheckRequest& request, const Questions& questions,
                                          const jobs::Instance& instance) {
  Questions kept;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (!instance.members[i].error) kept.push_back(questions[i]);
  }
  if (kept.size() == questions.size()) return kept;
  const jobs::CheckSubject bounded = with_horizon(request, steps_of_a_glance);
  bounded.instantiate(questions)->throw_errors();
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (instance.members[i].error)
      note(fmt::format("{} is left out, since it needs --horizon", title_of(bounded, questions[i])));
  }
  return kept;
}

std::vector<ir::VarId> read_shown(const Words& lists, const ir::Program& program) {
  Words patterns;
  for (std::string list : lists) {
    std::erase(list, ' ');
    for (const auto& pattern : std::views::split(list, ',')) {
      if (!pattern.empty()) patterns.emplace_back(pattern.begin(), pattern.end());
    }
  }
  for (const std::string always_shown : {"step", "time"}) {
    if (trace::own_heading(program, always_shown) == always_shown) std::erase(patterns, always_shown);
  }
  return trace::select_variables(program, patterns);
}

std::optional<trace::Curves> read_file(const std::optional<std::string>& path, const ir::Program& program,
                                       trace::Purpose purpose, std::uint32_t step_limit) {
  if (!path) return std::nullopt;
  trace::Curves curves = trace::read_curves(whole(read_source(*path)), program, purpose, step_limit);
  for (const Diagnostic& warning : curves.warnings) tell(render(warning));
  return curves;
}

}  // namespace

Simulation make_simulation(const SimulateCommand& command) {
  Recipe recipe = recipe_of(command);
  jobs::CheckRequest& request = recipe.request;
  if (!command.result && !request.horizons.empty()) {
    if (request.horizons.size() > 1 &&
        std::ranges::any_of(recipe.inquiries,
                            [](const jobs::Inquiry& inquiry) { return inquiry.tuning.has_value(); }))
      reject("these results do not share their runs", "choose one with --result");
    request.horizons = {request.horizons.back()};
  }
  jobs::CheckSubject subject(request);
  Questions questions = questions_of(command, subject);
  const std::optional<methods::Tuning> tuning = recipe.tuning_for(questions);
  const std::uint64_t run = command.run ? command.run->whole(0, UINT64_MAX) : 0;

  const std::unique_ptr<jobs::Instance> instance = subject.instantiate(questions, tuning);
  const ir::Program& program = instance->program;
  if (program.model.free_options > 0 && !command.inputs)
    note("chance makes this run's free choices; --scheduler names one that makes them");
  std::vector<ir::VarId> shown = read_shown(command.shown, program);
  const trace::Tolerances tolerances = read_tolerances(command.tolerances, program);
  const std::uint32_t step_limit = step_limit_of_files(command.subject);
  const std::optional<trace::Curves> inputs =
      read_file(command.inputs, program, trace::Purpose::Inputs, step_limit);
  std::optional<trace::Curves> reference =
      read_file(command.against, program, trace::Purpose::Reference, step_limit);

  logic::Horizon length = questions.empty() ? subject.horizons().back() : subject.horizon(questions.front());
  sim::RunRules rules = request.rules;
  if (!length && (inputs || reference)) {
    length = std::max(inputs ? inputs->last_step : 0, reference ? reference->last_step : 0);
    if (program.model.script) {
      subject = with_horizon(request, *length);
      rules.max_steps = std::clamp(
          *length, 1U, rules.max_steps);  // A bound is not to be judged on inputs that nobody recorded.
    }
  }
  if (!length && (questions.empty() || (program.model.script && !chooses_properties(command)))) {
    questions = without_those_needing_a_horizon(request, questions, *instance);
    if (!command.subject.max_steps && (questions.empty() || !names_a_run(command)))
      rules.max_steps = steps_of_a_glance;
  }

  const auto speaks_of_fault = [&](std::size_t question) {
    return subject.property(question).speaks_of_fault;
  };
  Simulation simulation{
      .model_name = request.input.model.name,
      .replay = {subject, questions, rules, run, length,
                 inputs ? trace::as_recording(*inputs, program.model) : sim::Recording{}, tuning},
      .expects_fault = !questions.empty() && std::ranges::all_of(questions, speaks_of_fault),
      .shown = std::move(shown),
      .reference = std::move(reference)};
  if (length && !chooses_properties(command) && !command.run && !simulation.replay.fault())
    simulation.last_shown = *length;
  for (const std::size_t question : questions) simulation.labels.push_back(title_of(subject, question));
  if (simulation.reference)
    simulation.comparison = trace::compare(simulation.trace(), *simulation.reference, tolerances);
  return simulation;
}

}  // namespace assay::cli
