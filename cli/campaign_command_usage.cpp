// Declares the parameters of the commands that start a campaign or work on its result file.
#include "cli/usage.h"

namespace assay::cli {
namespace {

constexpr const char* arithmetic_help =
    "float, as the model computes (default), or real, for exact reals in proofs";

void add_resource_options(CommandUsage& usage, BudgetOptions& budget) {
  usage.add("--memory", "4G", budget.memory, campaign::parse_memory,
            "For each process's searches (default: its share of the node)");
  usage.add("--depth", "N", budget.depth, valid::search_depth,
            "The most steps to search (default: all, or 50 with Z3)");
}

void add_exports(CommandUsage& usage, ExportOptions& exports, bool has_arguments) {
  usage.add("--csv", "FILE", exports.csv, "Save counterexamples, for simulate --inputs");
  usage.add("--vcd", "FILE", exports.vcd, "The same as waveforms");
  if (has_arguments) usage.add("--dot", "FILE", exports.dot, "Draw the argument for Graphviz");
}

void add_folder(CommandUsage& usage, ExportOptions& exports) {
  usage.add("--output-dir", "DIR", exports.folder, "Where TESL's @output writes (default: here)");
}

}  // namespace

void declare_parameters(CommandUsage& usage, CheckCommand& command) {
  campaign::CheckOptions& check = command.check;
  add_input_options(usage, check.input, any_model_help);
  add_precision(usage, check.precision);
  usage.add("--confidence", "C", check.confidence, valid::fraction,
            "The chance that an interval holds (default: 0.95)");
  usage.add_flag("--family-wise", check.family_wise, "Make all intervals hold together at that confidence");
  usage.add("--reward-bound", "B", check.reward_bound, valid::positive, "Your word that no run earns more");
  usage.add("--indifference", "D", check.indifference, valid::indifference,
            "Test thresholds by SPRT, with any verdict within D of them");
  usage.add_flag("--distribution", check.distribution,
                 "Also find how rewards and times to a goal are distributed");
  const auto take_levels = [&check](const StringList& levels) {
    for (const std::string& level : levels)
      check.quantiles.push_back(campaign::OptionValue{"--quantile", level}.within(valid::fraction));
  };
  usage.add({"--quantile", "Q,Q", take_levels, "The same, with these quantiles (default: 0.5,0.9,0.99)"})
      .separator = ',';
  usage.add_flag("--rare", check.rare, "Use splitting or failure biasing (default goal: within 10%)");
  usage.add("--importance", "EXPR", check.importance,
            "Split by this number, which rises towards the rare event");
  add_scheduler(usage, check.input, "Make free choices by a number, a saved file, or uniform chance");
  const auto take_scheduler_file = [&command](const std::string& file) {
    command.check.saves_scheduler = true;
    command.session.exports.csv = file;
  };
  usage.add(
      {"--save-scheduler", "FILE", take_scheduler_file, "Write the choices of a minimum or maximum as CSV"});
  usage.add("--length", "T", check.length, valid::positive,
            "Of a long run, in steps or time (default: what a pilot finds)");
  usage.add("--effort", "X", check.effort, valid::effort,
            "Give pilots and searches so many times the usual work");
  usage.add("--method", "NAME", check.method, campaign::parse_method,
            "solve, sample, dkw, okamoto, clopper-pearson, splitting or biasing");
  usage.add("--memory", "4G", check.memory, campaign::parse_memory,
            "For solving, in each process (default: its share of the node)");
  usage.add_flag("--keep-verdicts", check.keep_verdicts, "Store every run's verdict and reward");
  usage.add("--lanes", "W", check.lanes, campaign::parse_lanes,
            "Runs per vector; 0 interprets (default: 16 or 32)");
  add_output(usage, command.output);
  add_session_options(usage, command.session);
  usage.footer = R"(Examples:
  assay check queue.prism queue.props --const N=20 --epsilon 1e-4
  assay check queue.prism --property 'P=? [ F<=100 "full" ]' --const N=10:10:50 --family-wise
  assay check queue.prism queue.props --const N=20 --relative --time-limit 8h --out queue.h5
  assay check queue.prism --property 'P<=1e-9 [ F<=10 "full" ]' --const N=50 --rare
  assay check engine.req --horizon 0:500:5000)";
}

void declare_parameters(CommandUsage& usage, VerifyCommand& command) {
  campaign::VerifyOptions& verify = command.verify;
  add_properties(usage, verify.input, any_model_help);
  usage.add("--assume", "TEXT", verify.assumptions,
            "Only runs with this property count, such as fair ones; repeatable");
  usage.add("--engine", "NAME", verify.engine, campaign::parse_engine,
            "explicit, bmc or induction (default: what fits the model)");
  usage.add("--arithmetic", "KIND", verify.arithmetic, campaign::parse_arithmetic, arithmetic_help);
  add_resource_options(usage, verify.budget);
  add_exports(usage, command.session.exports, false);
  add_output(usage, command.output);
  add_session_options(usage, command.session);
  usage.footer = R"(With no property, it looks for faults, or in a PRISM or JANI model for deadlocks.
Examples:
  assay verify crush.req --const MENDED=false --csv race.csv
  assay verify tank.req --property 'G level < 100' --engine induction
  assay verify pump.jani --property 'G ("pump.idle" => level < 9)'
  assay verify lock.req --property 'G (asks -> F has)' --assume 'G F turn == 0')";
}

void declare_parameters(CommandUsage& usage, ArgueCommand& command) {
  campaign::ArgueOptions& argue = command.argue;
  usage.add_file("ARGUMENT", argue.file, "A TOML file with a [claim.NAME] for each claim");
  usage.add("--const", "N=20,K=1", argue.constants, "In place of the constants at the top of the file");
  usage.add("--arithmetic", "KIND", argue.arithmetic, campaign::parse_arithmetic, arithmetic_help);
  add_resource_options(usage, argue.budget);
  usage.add("--confidence", "C", argue.confidence, valid::fraction,
            "The chance that all sampled claims are right (default: 0.95)");
  usage.add("--epsilon", "E", argue.epsilon, valid::fraction,
            "The half-width to reach for P=? (default: 0.01)");
  usage.add("--runs", "N", argue.runs, valid::runs, "The budget for each probability (default: 1e8)");
  usage.add("--seed", "S", argue.seed, valid::natural, "Settles every run (default: a fresh one)");
  add_exports(usage, command.session.exports, true);
  add_output(usage, command.output);
  usage["--out"].help = "The result file; of an edited argument, only what changed is redone";
  add_session_options(usage, command.session);
  usage.footer = R"(Example:
  assay argue clock.argument.toml --out clock.h5 --dot clock.dot && dot -Tsvg clock.dot > clock.svg)";
}

void declare_parameters(CommandUsage& usage, TeslCommand& command) {
  campaign::TeslOptions& tesl = command.tesl;
  usage.add("SPEC", "", tesl.file, "A TESL file (default: statements on standard input)");
  usage.add("--use", "SPEC", tesl.file, "The same, as Heron spells it").excludes = {"SPEC"};
  usage.add_flag("--runtime-print", tesl.prints_instants, "Print each instant as it is solved");
  usage.add("--count", "a,b,c", tesl.counted, "Count the patterns of these clocks' ticks; needs --steps");
  usage.add("--steps", "N", tesl.steps, valid::counted_instants, "Count for 1 to N instants");
  usage.add("--monitor", "TRACE", command.trace, "Check observations: CSV, VCD, or - for standard input");
  usage.add("--memory", "4G", tesl.memory, campaign::parse_memory,
            "For the states (default: a process's share of its node)");
  usage.add("--seed", "S", tesl.seed, valid::natural, "For @event-concretize (default: 0)");
  add_folder(usage, command.session.exports);
  add_output(usage, command.output);
  add_session_options(usage, command.session);
  usage["--monitor"].excludes = {"--count", "--steps", "--out", "--runtime-print"};
  usage.footer = R"(Examples:
  assay tesl takeoff.tesl
  assay tesl voter.tesl --count a,b,c --steps 40
  assay tesl autobrake.tesl --monitor landing.csv)";
}

void declare_parameters(CommandUsage& usage, RunCommand& command) {
  usage.add_file("CAMPAIGN", command.file, "A TOML file with a [[job]] for each job");
  usage.add_flag("--dry-run", command.dry_run, "List the jobs, and forecast their runs and core-hours");
  usage.add("--seed", "S", command.seed, valid::natural, "For jobs that name none (default: a fresh one)");
  add_exports(usage, command.session.exports, true);
  add_folder(usage, command.session.exports);
  add_output(usage, command.output);
  add_session_options(usage, command.session);
  usage.footer = R"(Example, for `assay run night.toml --out night.h5`:
  [[job]]
  name = "queue"
  model = "queue.prism"
  properties = "queue.props"
  const = "N=10:10:50"
  epsilon = 1e-4)";
}

void declare_parameters(CommandUsage& usage, ResumeCommand& command) {
  usage.add_file("FILE", command.file, "A result file");
  add_precision(usage, command.extension.limits.precision);
  usage["--epsilon"].help = "A tighter half-width";
  usage["--runs"].help = "More runs, in all";
  usage.add("--job", "NAME", command.extension.job, "Extend only this job of a campaign file");
  add_resource_options(usage, command.extension.limits.budget);
  add_exports(usage, command.session.exports, true);
  add_folder(usage, command.session.exports);
  usage.add("--out", "FILE", command.suite,
            "For testgen: the suite as .json or .csv (default: as first asked)");
  add_force(usage, command.session.exports.force);
  add_session_options(usage, command.session);
  usage.footer = "Examples:\n  assay resume queue.h5\n  assay resume queue.h5 --epsilon 1e-5";
}

void declare_parameters(CommandUsage& usage, StatusCommand& command) {
  usage.add_file("FILE", command.file, "A result file");
  add_json(usage, command.json);
  usage.add_flag("--brief", command.brief, "Print one line for scripts").excludes = {"--json"};
  usage.add_flag("--kept", command.kept, "Print a number that grows whenever more work is kept").excludes = {
      "--json", "--brief"};
  usage.footer = "Example:\n  watch assay status queue.h5";
}

void declare_parameters(CommandUsage& usage, ReportCommand& command) {
  usage.add_file("FILE", command.file, "A result file, finished or not");
  usage.add("--html", "[FILE]", command.html, "Write one page that needs nothing else (default: FILE.html)");
  usage.add("--csv", "[FILE]", command.csv, "A row for each result, printed or in that file");
  add_force(usage, command.force);
  add_json(usage, command.json);
  usage.footer = "Examples:\n  assay report queue.h5 --html\n  assay report queue.h5 --csv queue.csv";
}

void declare_parameters(CommandUsage& usage, SubmitCommand& command) {
  usage.add("-N,--nodes", "N", command.nodes, "Or MIN-MAX. Each runs one rank on all its cores (default: 1)");
  usage.add("-t,--time", "8:00:00", command.time, "Of one allocation; the job requeues until it is done");
  usage.add_flag("--dry-run", command.dry_run, "Print the batch script instead");
  usage.add_flag("--test-only", command.test_only, "Ask Slurm when the job would start, and submit nothing");
  usage.add_flag("-W,--wait", command.wait, "Wait for the campaign, and exit with its status");
  usage.add_flag("--force", command.force, "Replace the batch script even if it was edited");
  usage.allows_extra_arguments = true;
  usage.footer =
      R"(After `--` comes a check, verify, argue, tesl, testgen, run or resume command. Other options go to sbatch.

Example:
  assay submit --nodes 4 --time 8:00:00 --partition long -- check queue.prism queue.props --runs 1e13)";
}

}  // namespace assay::cli
