// Declares the parameters of the commands that work on a model or on its tests.
#include "cli/usage.h"

namespace assay::cli {
namespace {

void describe_single_constants(CommandUsage& usage) {
  usage["--const"].help = "Values of constants";
  usage["--const"].value_name = "N=20,K=1";
}

void add_constants(CommandUsage& usage, StringList& constants) {
  usage.add("--const", "", constants, "");
  describe_single_constants(usage);
}

void add_requirements(CommandUsage& usage, InputOptions& input_options,
                      std::optional<std::string>& component) {
  add_model(usage, input_options, "A .req or .docx model");
  add_constants(usage, input_options.constants);
  usage.add("--component", "NAME", component, "Only this instance or component, with its in ports free");
}

void add_effort(CommandUsage& usage, std::optional<double>& effort) {
  usage.add("--effort", "X", effort, valid::effort,
            "Multiplies the budgets of Z3 and of the search (default: 1)");
}

}  // namespace

void declare_parameters(CommandUsage& usage, SimulateCommand& command) {
  campaign::SimulateOptions& simulate = command.simulate;
  add_input_options(usage, simulate.input,
                    "A .req, .docx, PRISM or JANI model, or the result file of a campaign");
  describe_single_constants(usage);
  usage["--max-steps"].help = "End there (default: 1e7, or 1e4 with no property chosen)";
  usage["--horizon"].help = "The run's length, in ticks or with a unit";
  usage["--horizon"].value_name = "N";
  usage.add("--run", "I", simulate.run, valid::natural, "The number of the run (default: 0)");
  add_scheduler(usage, simulate.input, "A number or a saved file that makes free choices (default: chance)");
  usage.add("--result", "ROW", simulate.result, "Of a result file: follow this result, counted from 0");
  usage.add("--job", "NAME", simulate.job, "Of a result file: the job");
  usage.add("--inputs", "FILE.csv", simulate.inputs, "Recorded inputs or a counterexample, as CSV or VCD");
  usage.add("--against", "FILE.csv", simulate.against, "Compare the run with these curves");
  usage.add("--tolerance", "T", simulate.tolerances, "Such as 1e-3, 1% or N2=5; repeatable (default: 1e-9)");
  usage["--tolerance"].needs = {"--against"};
  usage.add("--show", "a,b,'pump.*'", simulate.shown, "These variables, in this order; repeatable");
  add_json(usage, command.json);
  usage.add_flag("--csv", command.csv, "Print comma-separated values").excludes = {"--json"};
  usage.add_flag("--vcd", command.vcd, "Print waveforms for GTKWave").excludes = {"--json", "--csv"};
  usage.add_flag("--svg", command.svg, "Print a chart").excludes = {"--json", "--csv", "--vcd"};
  usage.footer = R"(Examples:
  assay simulate queue.prism --const N=20 --seed 7 --run 1234
  assay simulate queue.h5 --run 1234 --csv > run.csv
  assay simulate engine.req --horizon 10s --show mode,N2 --svg > run.svg
  assay simulate engine.req --inputs bench.csv --against expected.csv --tolerance 1%)";
}

void declare_parameters(CommandUsage& usage, ExplainCommand& command) {
  add_properties(usage, command.input, any_model_help);
  describe_single_constants(usage);
  usage.footer = "Example:\n  assay explain engine.req --name settles";
}

void declare_parameters(CommandUsage& usage, ImportCommand& command) {
  usage.add("FILES", "", command.files, "The .docx files of one model, and any .csv dictionaries");
  usage.add_flag("--template", command.wants_template,
                 "Write a document to fill in (default: template.docx)");
  usage.add("--out", "FILE", command.output.file, "Write there, and not to standard output");
  add_force(usage, command.output.force);
  usage.footer =
      "Examples:\n  assay import --template engine.docx\n  assay import engine.docx data.csv --out "
      "engine.req";
}

void declare_parameters(CommandUsage& usage, LintCommand& command) {
  usage
      .add("MODELS", "", command.lint.files, "Each is .req, PRISM or JANI; all .docx and .csv files make one")
      .is_required = true;
  add_constants(usage, command.lint.constants);
  add_effort(usage, command.lint.effort);
  usage.add("--html", "[FILE]", command.html, "Also write a review page with diagrams (default: MODEL.html)");
  add_force(usage, command.force);
  add_json(usage, command.json);
  usage.footer = R"(A comment `// waive KIND: reason` waives a finding on its line or the next.
Examples:
  assay lint engine.req --html
  assay lint modes.docx dictionary.csv --json)";
}

void declare_parameters(CommandUsage& usage, DiagramCommand& command) {
  campaign::DiagramOptions& diagram = command.diagram;
  add_requirements(usage, command.input, diagram.component);
  usage.add("--mode", "NAME", diagram.mode, "The modules of this mode, and what they pass to each other");
  usage.add("--module", "NAME", diagram.module, "The variables of this module, and what each rests on")
      .excludes = {"--mode"};
  usage.add("--scenario", "NAME", diagram.scenario, "This sequence chart").excludes = {"--mode", "--module"};
  usage.add_flag("--architecture", diagram.architecture, "Instances and connections").excludes = {
      "--mode", "--module", "--scenario"};
  usage.add_flag("--svg", command.svg, "Have Graphviz draw it, in place of printing DOT");
  usage.add("--out", "FILE", command.out, "Write there; a name in .svg implies --svg");
  add_force(usage, command.force);
  usage.footer = R"(By default it draws the modes and their transitions. Findings of lint are marked in red.
Examples:
  assay diagram engine.req --out modes.svg
  assay diagram engine.req --module govern | dot -Tpdf > govern.pdf)";
}

void declare_parameters(CommandUsage& usage, TestgenCommand& command) {
  campaign::TestgenOptions& testgen = command.testgen;
  add_requirements(usage, testgen.input, testgen.component);
  usage.add_flag("--sequences", testgen.sequences,
                 "Runs from the initial state, in place of MC/DC unit tests");
  usage.add("--goal", "TEXT", testgen.goals, "A run to this condition, property or scenario; repeatable");
  usage.add("--closest", "TEXT", testgen.invariants,
            "The run nearest to breaking this invariant; repeatable");
  usage.add("--assume", "TEXT", testgen.assumptions,
            "A condition that runs keep to after each tick; repeatable");
  usage.add("--driven-by", "SUITE", testgen.driver, "A neighbour's sequences feed the component's ports")
      .needs = {"--component"};
  usage.add("--depth", "N", testgen.depth, valid::testgen_depth,
            "The ticks that Z3 looks ahead (default: 10)");
  usage.add("--seed", "S", testgen.input.seed, valid::natural,
            "Settles the search for sequences (default: 0)");
  add_effort(usage, testgen.effort);
  add_output(usage, command.output);
  usage["--out"].help = "The suite as .json or .csv, or a result file that can be resumed";
  usage["--out"].value_name = "FILE";
  add_session_options(usage, command.session);
  ExportOptions& exports = command.session.exports;
  const auto take_file = [&exports](const std::string& file) {
    exports.prints_csv = file.empty();
    if (!exports.prints_csv) exports.csv = file;
  };
  usage.add({"--csv", "[FILE]", take_file, "The suite as CSV, printed or in that file"});
  usage.footer = R"(Examples:
  assay testgen engine.req --out mcdc.json
  assay testgen door.req --sequences --component lifter --out lifter.json
  assay testgen door.req --goal 'active(lifter.Reversing)' --assume '!key')";
}

void declare_parameters(CommandUsage& usage, TestCommand& command) {
  campaign::TestOptions& test = command.test;
  usage.add("FILES", "", command.files, "The model, and then suites: .json, .csv or result files")
      .is_required = true;
  add_constants(usage, test.input.constants);
  usage.add("--scenario", "NAME", test.scenarios, "Play the environment's side of this chart; repeatable");
  usage.add("--against", "COMMAND", test.against, "Run this implementation back to back with the model");
  usage.add("--component", "NAME", test.component, "The instance that the implementation stands for");
  usage
      .add("--timeout", "5s", test.timeout, campaign::parse_duration,
           "How long it may take over one line (default: 5s)")
      .needs = {"--against"};
  usage.add("--tolerance", "T", test.tolerance, campaign::parse_relative_tolerance,
            "For reals: that share of their size, or of 1 (default: 1e-9)");
  usage.add("--seed", "S", test.input.seed, valid::natural,
            "For the model's own draws in a scenario (default: 0)");
  usage.add("--junit", "FILE.xml", command.junit, "Write the verdicts as JUnit XML");
  add_force(usage, command.force);
  add_json(usage, command.json);
  usage.footer = R"(Examples:
  assay test engine.req mcdc.json --junit report.xml
  assay test door.req lifter.json --against ./lifter
  assay test door.req --scenario reversal)";
}

void declare_parameters(CommandUsage& usage, CodegenCommand& command) {
  add_requirements(usage, command.input, command.component);
  usage.add("--out", "DIR", command.folder, "Where NAME.h, NAME.c and NAME_driver.c go (default: here)");
  add_force(usage, command.force);
  usage.footer =
      "Example:\n  assay codegen door.req --component lifter --out gen && cc -std=c99 gen/*.c -lm -o lifter";
}

}  // namespace assay::cli
