#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/options.h"
#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/base/version.h"
#include "kernel/languages/languages.h"

namespace assay::cli {
namespace {

constexpr const char* overview = R"(Examples:
  assay check queue.prism queue.props --const N=20
  assay check engine.req --horizon 0:500:5000
  assay verify crush.req --const MENDED=false
  assay argue clock.argument.toml --out clock.h5
  assay tesl takeoff.tesl
  assay lint engine.docx && assay testgen engine.docx --out suite.json
  mpirun --bind-to none -np 4 assay check queue.prism queue.props --const N=20 --runs 1e9 --out queue.h5
  assay submit --nodes 4 --time 8:00:00 -- run night.toml

`assay COMMAND --help` says more.

Exit status: 0 done; 1 a violation, a fault, a finding, a failed test or an argument that is not valid;
2 bad input, or an error in the model; 3 stopped early or over budget, and resumable; 4 the machine failed.)";

constexpr const char* either_language =
    "A .req or .docx model, or a Markov model in the PRISM language or JANI";

// Numbers stay text here: CLI11 would read -1 as 2^64 - 1 and 010 as 8, and refuse 1e6.
CLI::Option* add(CLI::App& app, const std::string& name, const char* kind, Option& value, const char* help) {
  return app
      .add_option_function<std::string>(
          name, [&value, name](const std::string& text) { value = {name, text}; }, help)
      ->type_name(kind);
}

CLI::Option* add(CLI::App& app, const std::string& name, const char* kind, std::optional<std::string>& value,
                 const char* help) {
  return app
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(kind);
}

void add(CLI::App& app, const std::string& name, const char* kind, Words& values, const char* help) {
  app.add_option(name, values, help)->type_name(kind)->allow_extra_args(false);
}

void add_file(CLI::App& app, const char* name, std::string& path, const char* help) {
  app.add_option(name, path, help)->required()->type_name("");
}

void add_model(CLI::App& app, SubjectOptions& subject, const char* model_help) {
  add_file(app, "MODEL", subject.model, model_help);
  const auto sort_files = [&subject](const Words& files) {
    for (const std::string& file : files) {
      if (languages::is_word_part(file) || subject.property_file) {
        subject.parts.push_back(file);  // Reading the files will refuse a second one of properties.
      } else {
        subject.property_file = file;
      }
    }
  };
  app.add_option_function<Words>("PROPS", sort_files,
                                 "A file of properties, and a Word model's other .docx and .csv files")
      ->type_name("");
}

void add_properties(CLI::App& app, SubjectOptions& subject, const char* model_help) {
  add_model(app, subject, model_help);
  add(app, "--property", "TEXT", subject.properties, "A property, written as in such a file; repeatable");
  add(app, "--name", "NAME", subject.names, "A property of MODEL or PROPS; repeatable (default: all)");
  add(app, "--const", "N=20,K=1:1:4", subject.constants, "Values of constants; ranges make a sweep");
}

void add_subject(CLI::App& app, SubjectOptions& subject, const char* model_help) {
  add_properties(app, subject, model_help);
  add(app, "--seed", "S", subject.seed, "Settles every run (default: a fresh one)");
  add(app, "--max-steps", "N", subject.max_steps, "A longer run is undecided (default: 1e7)");
  add(app, "--horizon", "0:500:5000", subject.horizon,
      "Run lengths, in ticks or with a unit; the last state repeats");
}

void add_precision(CLI::App& app, PrecisionOptions& precision) {
  add(app, "--epsilon", "E", precision.epsilon, "The half-width to reach (default: 0.01)");
  app.add_flag("--relative", precision.relative, "Take the half-width relative to the value");
  add(app, "--runs", "N", precision.runs, "A number of runs instead; with --relative, a budget");
}

void add_json(CLI::App& app, bool& json) { app.add_flag("--json", json, "Print one JSON object"); }

void add_sitting(CLI::App& app, SittingOptions& sitting) {
  add(app, "--threads", "T", sitting.threads, "Per process (default: the cores that it may use)");
  add(app, "--time-limit", "8h", sitting.time_limit, "Stop then, resumable, with bounds that hold");
  add(app, "--pause-at", "UNIX_TIME", sitting.pause_at, "Stop then as on SIGUSR1; for batch scripts");
  add_json(app, sitting.json);
}

void add_output(CLI::App& app, OutputOptions& output) {
  add(app, "--out", "FILE.h5", output.file, "The result file; one of the same campaign is resumed");
  app.add_flag("--force", output.force, "Replace the file if it holds anything else");
}

void describe(CLI::App& app, CheckCommand& command) {
  CheckOptions& check = command.check;
  add_subject(app, check.subject, either_language);
  add_precision(app, check.precision);
  add(app, "--confidence", "C", check.confidence, "The chance that an interval holds (default: 0.95)");
  app.add_flag("--family-wise", check.family_wise, "Make all intervals hold together at that confidence");
  add(app, "--reward-bound", "B", check.reward_bound, "Your word that no run earns more");
  add(app, "--indifference", "D", check.indifference,
      "Test thresholds by SPRT, with any verdict within D of them");
  app.add_flag("--distribution", check.distribution,
               "Also find how rewards and times to a goal are distributed");
  app.add_option_function<Words>(
         "--quantile",
         [&check](const Words& levels) {
           for (const std::string& level : levels) check.quantiles.push_back({"--quantile", level});
         },
         "The same, with these quantiles (default: 0.5,0.9,0.99)")
      ->type_name("Q,Q")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--rare", check.rare, "Use splitting or failure biasing (default goal: within 10%)");
  add(app, "--importance", "EXPR", check.importance,
      "Split by this number, which rises towards the rare event");
  add(app, "--scheduler", "ID", check.subject.scheduler,
      "Make free choices by this one, and search for none");
  add(app, "--length", "T", check.length, "Of a long run, in steps or time (default: what a pilot finds)");
  add(app, "--effort", "X", check.effort, "Give pilots and searches so many times the usual work");
  add(app, "--method", "NAME", check.method, "dkw, okamoto, clopper-pearson, splitting or biasing");
  app.add_flag("--keep-verdicts", check.keep_verdicts, "Store every run's verdict and reward");
  add(app, "--lanes", "W", check.lanes, "Runs per vector; 0 interprets (default: 16 or 32)");
  add_output(app, command.output);
  add_sitting(app, command.sitting);
  app.footer(R"(Examples:
  assay check queue.prism queue.props --const N=20 --epsilon 1e-4
  assay check queue.prism --property 'P=? [ F<=100 "full" ]' --const N=10:10:50 --family-wise
  assay check queue.prism queue.props --const N=20 --relative --time-limit 8h --out queue.h5
  assay check queue.prism --property 'P<=1e-9 [ F<=10 "full" ]' --const N=50 --rare
  assay check engine.req --horizon 0:500:5000)");
}

void add_budget(CLI::App& app, BudgetOptions& budget) {
  add(app, "--memory", "4G", budget.memory, "For each process's searches (default: its share of the node)");
  add(app, "--depth", "N", budget.depth, "The most steps to search (default: all, or 50 with Z3)");
}

void add_exports(CLI::App& app, ExportOptions& exports, bool has_arguments) {
  add(app, "--csv", "FILE", exports.csv, "Save counterexamples, for simulate --inputs");
  add(app, "--vcd", "FILE", exports.vcd, "The same as waveforms");
  if (has_arguments) add(app, "--dot", "FILE", exports.dot, "Draw the argument for Graphviz");
}

void describe(CLI::App& app, VerifyCommand& command) {
  VerifyOptions& verify = command.verify;
  add_properties(app, verify.subject, either_language);
  add(app, "--assume", "TEXT", verify.assumptions,
      "Only runs with this property count, such as fair ones; repeatable");
  add(app, "--engine", "NAME", verify.engine, "explicit, bmc or induction (default: what fits the model)");
  add_budget(app, verify.budget);
  add_exports(app, command.sitting.exports, false);
  add_output(app, command.output);
  add_sitting(app, command.sitting);
  app.footer(R"(With no property, it looks for faults, or in a PRISM model for deadlocks.
Examples:
  assay verify crush.req --const MENDED=false --csv race.csv
  assay verify tank.req --property 'G level < 100' --engine induction
  assay verify lock.req --property 'G (asks -> F has)' --assume 'G F turn == 0')");
}

void describe(CLI::App& app, ArgueCommand& command) {
  ArgueOptions& argue = command.argue;
  add_file(app, "ARGUMENT", argue.file, "A TOML file with a [claim.NAME] for each claim");
  add(app, "--const", "N=20,K=1", argue.constants, "In place of the constants at the top of the file");
  add_budget(app, argue.budget);
  add(app, "--confidence", "C", argue.confidence,
      "The chance that all sampled claims are right (default: 0.95)");
  add(app, "--epsilon", "E", argue.epsilon, "The half-width to reach for P=? (default: 0.01)");
  add(app, "--runs", "N", argue.runs, "The budget for each probability (default: 1e8)");
  add(app, "--seed", "S", argue.seed, "Settles every run (default: a fresh one)");
  add_exports(app, command.sitting.exports, true);
  add_output(app, command.output);
  app.get_option("--out")->description("The result file; of an edited argument, only what changed is redone");
  add_sitting(app, command.sitting);
  app.footer(R"(Example:
  assay argue clock.argument.toml --out clock.h5 --dot clock.dot && dot -Tsvg clock.dot > clock.svg)");
}

void add_folder(CLI::App& app, ExportOptions& exports) {
  add(app, "--output-dir", "DIR", exports.folder, "Where TESL's @output writes (default: here)");
}

void describe(CLI::App& app, TeslCommand& command) {
  TeslOptions& tesl = command.tesl;
  CLI::Option* file = add(app, "SPEC", "", tesl.file, "A TESL file (default: statements on standard input)");
  add(app, "--use", "SPEC", tesl.file, "The same, as Heron spells it")->excludes(file);
  app.add_flag("--runtime-print", tesl.prints_instants, "Print each instant as it is solved");
  add(app, "--count", "a,b,c", tesl.counted, "Count the patterns of these clocks' ticks; needs --steps");
  add(app, "--steps", "N", tesl.steps, "Count for 1 to N instants");
  add(app, "--monitor", "TRACE", command.trace, "Check observations: CSV, VCD, or - for standard input");
  add(app, "--memory", "4G", tesl.memory, "For the states (default: a process's share of its node)");
  add(app, "--seed", "S", tesl.seed, "For @event-concretize (default: 0)");
  add_folder(app, command.sitting.exports);
  add_output(app, command.output);
  add_sitting(app, command.sitting);
  app.get_option("--monitor")->excludes("--count", "--steps", "--out", "--runtime-print");
  app.footer(R"(Examples:
  assay tesl takeoff.tesl
  assay tesl voter.tesl --count a,b,c --steps 40
  assay tesl autobrake.tesl --monitor landing.csv)");
}

void describe(CLI::App& app, RunCommand& command) {
  add_file(app, "CAMPAIGN", command.file, "A TOML file with a [[job]] for each job");
  app.add_flag("--dry-run", command.dry_run, "List the jobs, and forecast their runs and core-hours");
  add(app, "--seed", "S", command.seed, "For jobs that name none (default: a fresh one)");
  add_exports(app, command.sitting.exports, true);
  add_folder(app, command.sitting.exports);
  add_output(app, command.output);
  add_sitting(app, command.sitting);
  app.footer(R"(Example, for `assay run night.toml --out night.h5`:
  [[job]]
  name = "queue"
  model = "queue.prism"
  properties = "queue.props"
  const = "N=10:10:50"
  epsilon = 1e-4)");
}

void describe(CLI::App& app, ResumeCommand& command) {
  add_file(app, "FILE", command.file, "A result file");
  add_precision(app, command.precision);
  app.get_option("--epsilon")->description("A tighter half-width");
  app.get_option("--runs")->description("More runs, in all");
  add(app, "--job", "NAME", command.job, "Extend only this job of a campaign file");
  add_budget(app, command.budget);
  add_exports(app, command.sitting.exports, true);
  add_folder(app, command.sitting.exports);
  add_sitting(app, command.sitting);
  app.footer("Examples:\n  assay resume queue.h5\n  assay resume queue.h5 --epsilon 1e-5");
}

void describe(CLI::App& app, StatusCommand& command) {
  add_file(app, "FILE", command.file, "A result file");
  add_json(app, command.json);
  app.add_flag("--brief", command.brief, "Print one line for scripts")->excludes("--json");
  app.footer("Example:\n  watch assay status queue.h5");
}

void describe_single_constants(CLI::App& app) {
  app.get_option("--const")->description("Values of constants")->type_name("N=20,K=1");
}

void describe(CLI::App& app, SimulateCommand& command) {
  add_subject(app, command.subject, "A .req, .docx, PRISM or JANI model, or the result file of a campaign");
  describe_single_constants(app);
  app.get_option("--max-steps")->description("End there (default: 1e7, or 1e4 with no property chosen)");
  app.get_option("--horizon")->description("The run's length, in ticks or with a unit")->type_name("N");
  add(app, "--run", "I", command.run, "The number of the run (default: 0)");
  add(app, "--scheduler", "ID", command.subject.scheduler, "Makes the free choices (default: chance does)");
  add(app, "--result", "ROW", command.result, "Of a result file: follow this result, counted from 0");
  add(app, "--job", "NAME", command.job, "Of a result file: the job");
  add(app, "--inputs", "FILE.csv", command.inputs, "Recorded inputs or a counterexample, as CSV or VCD");
  add(app, "--against", "FILE.csv", command.against, "Compare the run with these curves");
  add(app, "--tolerance", "T", command.tolerances, "Such as 1e-3, 1% or N2=5; repeatable (default: 1e-9)");
  app.get_option("--tolerance")->needs("--against");
  add(app, "--show", "a,b,'pump.*'", command.shown, "These variables, in this order; repeatable");
  add_json(app, command.json);
  app.add_flag("--csv", command.csv, "Print comma-separated values")->excludes("--json");
  app.add_flag("--vcd", command.vcd, "Print waveforms for GTKWave")->excludes("--json", "--csv");
  app.add_flag("--svg", command.svg, "Print a chart")->excludes("--json", "--csv", "--vcd");
  app.footer(R"(Examples:
  assay simulate queue.prism --const N=20 --seed 7 --run 1234
  assay simulate queue.h5 --run 1234 --csv > run.csv
  assay simulate engine.req --horizon 10s --show mode,N2 --svg > run.svg
  assay simulate engine.req --inputs bench.csv --against expected.csv --tolerance 1%)");
}

void describe(CLI::App& app, ExplainCommand& command) {
  add_properties(app, command.subject, either_language);
  describe_single_constants(app);
  app.footer("Example:\n  assay explain engine.req --name settles");
}

void describe(CLI::App& app, ImportCommand& command) {
  app.add_option("FILES", command.files, "The .docx files of one model, and any .csv dictionaries")
      ->type_name("");
  app.add_flag("--template", command.wants_template, "Write a document to fill in (default: template.docx)");
  add(app, "--out", "FILE", command.output.file, "Write there, and not to standard output");
  app.add_flag("--force", command.output.force, "Replace the file if there is one");
  app.footer(
      "Examples:\n  assay import --template engine.docx\n  assay import engine.docx data.csv --out "
      "engine.req");
}

void add_constants(CLI::App& app, Words& constants) {
  add(app, "--const", "N=20,K=1", constants, "Values of constants");
}

void add_requirements(CLI::App& app, SubjectOptions& subject, std::optional<std::string>& component) {
  add_model(app, subject, "A .req or .docx model");
  add_constants(app, subject.constants);
  add(app, "--component", "NAME", component, "Only this instance or component, with its in ports free");
}

void add_effort(CLI::App& app, Option& effort) {
  add(app, "--effort", "X", effort, "Multiplies the budgets of Z3 and of the search (default: 1)");
}

void describe(CLI::App& app, LintCommand& command) {
  app.add_option("MODELS", command.files, "Each is .req or PRISM; all .docx and .csv files make one")
      ->required()
      ->type_name("");
  add_constants(app, command.constants);
  add_effort(app, command.effort);
  add_json(app, command.json);
  app.footer(R"(A comment `// waive KIND: reason` waives a finding on its line or the next.
Examples:
  assay lint engine.req
  assay lint modes.docx dictionary.csv --json)");
}

void describe(CLI::App& app, DiagramCommand& command) {
  add_requirements(app, command.subject, command.component);
  add(app, "--mode", "NAME", command.mode, "The modules of this mode, and what they pass to each other");
  add(app, "--module", "NAME", command.module, "The variables of this module, and what each rests on")
      ->excludes("--mode");
  add(app, "--scenario", "NAME", command.scenario, "This sequence chart")->excludes("--mode", "--module");
  app.add_flag("--architecture", command.architecture, "Instances and connections")
      ->excludes("--mode", "--module", "--scenario");
  app.add_flag("--svg", command.svg, "Have Graphviz draw it, in place of printing DOT");
  add(app, "--out", "FILE", command.out, "Write there; a name in .svg implies --svg");
  app.footer(R"(By default it draws the modes and their transitions. Findings of lint are marked in red.
Examples:
  assay diagram engine.req --out modes.svg
  assay diagram engine.req --module govern | dot -Tpdf > govern.pdf)");
}

void describe(CLI::App& app, TestgenCommand& command) {
  add_requirements(app, command.subject, command.component);
  app.add_flag("--sequences", command.sequences, "Runs from the initial state, in place of MC/DC unit tests");
  add(app, "--goal", "TEXT", command.goals, "A run to this condition, property or scenario; repeatable");
  add(app, "--closest", "TEXT", command.invariants, "The run nearest to breaking this invariant; repeatable");
  add(app, "--assume", "TEXT", command.assumptions,
      "A condition that runs keep to after each tick; repeatable");
  add(app, "--driven-by", "SUITE", command.driver, "A neighbour's sequences feed the component's ports")
      ->needs("--component");
  add(app, "--depth", "N", command.depth, "The ticks that Z3 looks ahead (default: 10)");
  add(app, "--seed", "S", command.subject.seed, "Settles the search for sequences (default: 0)");
  add_effort(app, command.effort);
  add_output(app, command.output);
  app.get_option("--out")
      ->description("The suite as .json or .csv, or a result file that can be resumed")
      ->type_name("FILE");
  add_sitting(app, command.sitting);
  ExportOptions& exports = command.sitting.exports;
  app.add_option_function<Words>(
         "--csv",
         [&exports](const Words& file) {
           exports.prints_csv = file.empty() || file.front().empty();
           if (!exports.prints_csv) exports.csv = file.front();
         },
         "The suite as CSV, printed or in that file")
      ->expected(0, 1)
      ->type_name("[FILE]");
  app.footer(R"(Examples:
  assay testgen engine.req --out mcdc.json
  assay testgen door.req --sequences --component lifter --out lifter.json
  assay testgen door.req --goal 'active(lifter.Reversing)' --assume '!key')");
}

void describe(CLI::App& app, TestCommand& command) {
  app.add_option("FILES", command.files, "The model, and then suites: .json, .csv or result files")
      ->required()
      ->type_name("");
  add_constants(app, command.constants);
  add(app, "--scenario", "NAME", command.scenarios, "Play the environment's side of this chart; repeatable");
  add(app, "--against", "COMMAND", command.against, "Run this implementation back to back with the model");
  add(app, "--component", "NAME", command.component, "The instance that the implementation stands for");
  add(app, "--timeout", "5s", command.timeout, "How long it may take over one line (default: 5s)")
      ->needs("--against");
  add(app, "--tolerance", "T", command.tolerance,
      "For reals: that share of their size, or of 1 (default: 1e-9)");
  add(app, "--seed", "S", command.seed, "For the model's own draws in a scenario (default: 0)");
  add(app, "--junit", "FILE.xml", command.junit, "Write the verdicts as JUnit XML");
  add_json(app, command.json);
  app.footer(R"(Examples:
  assay test engine.req mcdc.json --junit report.xml
  assay test door.req lifter.json --against ./lifter
  assay test door.req --scenario reversal)");
}

void describe(CLI::App& app, CodegenCommand& command) {
  add_requirements(app, command.subject, command.component);
  add(app, "--out", "DIR", command.folder, "Where NAME.h, NAME.c and NAME_driver.c go (default: here)");
  app.add_flag("--force", command.force, "Replace files that codegen has not written");
  app.footer(
      "Example:\n  assay codegen door.req --component lifter --out gen && cc -std=c99 gen/*.c -lm -o lifter");
}

void describe(CLI::App& app, SubmitCommand& command) {
  add(app, "-N,--nodes", "N", command.nodes, "Each runs one rank on all its cores (default: 1)");
  add(app, "-t,--time", "8:00:00", command.time, "Of one allocation; the job requeues until it is done");
  app.add_flag("--dry-run", command.dry_run, "Print the batch script instead");
  app.allow_extras();
  app.footer(
      R"(After `--` comes a check, verify, argue, tesl, testgen, run or resume command. Other options go to sbatch.

Example:
  assay submit --nodes 4 --time 8:00:00 --partition long -- check queue.prism queue.props --runs 1e13)");
}

/// Heron takes its number of threads as `@mpl procs N --`.
Words without_runtime_options(Words words) {
  if (words.size() >= 5 && words[0] == "tesl" && words[1] == "@mpl" && words[2] == "procs" &&
      words[4] == "--") {
    words[2] = "--threads";
    words.erase(words.begin() + 4);
    words.erase(words.begin() + 1);
  }
  return words;
}

[[noreturn]] void reject_extra(const CLI::App& app, const std::string& word) {
  Words known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string name = word.substr(0, word.find('='));
  const std::string near = did_you_mean(name, known);
  reject(word.starts_with('-') ? fmt::format("`assay {}` has no option {}", app.get_name(), name)
                               : fmt::format("'{}' is one argument too many", word),
         near.empty() ? fmt::format("see `assay {} --help`", app.get_name()) : near);
}

}  // namespace

Command parse_arguments(const Words& given) {
  const Words arguments = without_runtime_options(given);
  CLI::App app("assay, a distributed statistical model checker", "assay");
  app.set_version_flag("--version", fmt::format("assay {}", program_version()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  std::tuple<CheckCommand, VerifyCommand, ArgueCommand, TeslCommand, RunCommand, ResumeCommand, StatusCommand,
             SimulateCommand, ExplainCommand, ImportCommand, LintCommand, DiagramCommand, TestgenCommand,
             TestCommand, CodegenCommand, SubmitCommand>
      commands;
  auto& [check, verify, argue, tesl, run, resume, status, simulate, explain, import, lint, diagram, testgen,
         test, codegen, submit] = commands;
  Command chosen;
  Words names;
  const auto offer = [&](auto& command, const char* name, const char* summary) {
    describe(*app.add_subcommand(name, summary)->callback([&] { chosen = command; }), command);
    names.emplace_back(name);
  };
  offer(check, "check", "Estimate properties of a model by simulation");
  offer(verify, "verify", "Decide properties on all runs of a model");
  offer(argue, "argue", "Discharge an argument, whose claims are split into leaves");
  offer(tesl, "tesl", "Solve, explore or monitor a TESL specification");
  offer(run, "run", "Run the jobs of a campaign file together");
  offer(resume, "resume", "Go on with a campaign, or extend a finished one");
  offer(status, "status", "Show a campaign's progress and bounds, also while it runs");
  offer(simulate, "simulate", "Print or chart one run, or compare it with a reference");
  offer(explain, "explain",
        "Show what a property means, with a trace that satisfies it and one that violates it");
  offer(import, "import", "Turn Word documents into .req text, or write their template");
  offer(lint, "lint", "Find errors in a model without a property to check");
  offer(diagram, "diagram", "Draw modes, modules, variables, components or a scenario");
  offer(testgen, "testgen", "Generate MC/DC tests, or sequences of inputs");
  offer(test, "test", "Replay tests on a model, or back to back with an implementation");
  offer(codegen, "codegen", "Write a deterministic model or component as C99");
  offer(submit, "submit", "Hand a campaign to Slurm");
  app.footer(overview);

  if (arguments.empty()) reject("a command is needed", "see `assay --help`");
  const std::string& first = arguments.front();
  if (!first.starts_with('-') && std::ranges::count(names, first) == 0) {
    const std::string near = did_you_mean(first, names);
    reject(fmt::format("there is no command '{}'", first), near.empty() ? "see `assay --help`" : near);
  }
  const auto end = first == "submit" ? std::ranges::find(arguments, "--") : arguments.end();
  if (end != arguments.end()) submit.command.assign(end + 1, arguments.end());
  try {
    app.parse(Words(std::reverse_iterator(end), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) reject("a command is needed", "see `assay --help`");
    const CLI::App& command = *app.get_subcommands().front();
    if (!command.get_allow_extras() && command.remaining_size() > 0)
      reject_extra(command, command.remaining().front());
    reject(error.what(), fmt::format("see `assay {} --help`", command.get_name()));
  }
  if (auto* submission = std::get_if<SubmitCommand>(&chosen))
    submission->sbatch_options = app.get_subcommand("submit")->remaining();
  return chosen;
}

}  // namespace assay::cli
