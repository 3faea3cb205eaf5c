#include "cli/usage.h"

#include "kernel/frontends/languages/languages.h"

namespace assay::cli {

void add_model(CommandUsage& usage, InputOptions& input_options, const char* model_help) {
  usage.add_file("MODEL", input_options.model, model_help);
  const auto sort_files = [&input_options](const StringList& files) {
    for (const std::string& file : files) {
      if (languages::is_word_file(file) || input_options.property_file) {
        input_options.word_files.push_back(
            file);  // A second property file is refused when the files are read.
      } else {
        input_options.property_file = file;
      }
    }
  };
  usage.add({"PROPS", "", sort_files, "A file of properties, and a Word model's other .docx and .csv files"});
}

void add_properties(CommandUsage& usage, InputOptions& input_options, const char* model_help) {
  add_model(usage, input_options, model_help);
  usage.add("--property", "TEXT", input_options.properties,
            "A property, written as in such a file; repeatable");
  usage.add("--name", "NAME", input_options.names, "A property of MODEL or PROPS; repeatable (default: all)");
  usage.add("--const", "N=20,K=1:1:4", input_options.constants, "Values of constants; ranges make a sweep");
}

void add_input_options(CommandUsage& usage, InputOptions& input_options, const char* model_help) {
  add_properties(usage, input_options, model_help);
  usage.add("--seed", "S", input_options.seed, valid::natural, "Settles every run (default: a fresh one)");
  usage.add("--max-steps", "N", input_options.max_steps, valid::max_steps,
            "A longer run is undecided (default: 1e7)");
  usage.add("--horizon", "0:500:5000", input_options.horizon,
            "Ends what has no bound, in ticks or with a unit");
}

void add_scheduler(CommandUsage& usage, InputOptions& input_options, const char* help) {
  const auto take = [&input_options](const std::string& text) {
    campaign::parse_scheduler({"--scheduler", text}, input_options);
  };
  usage.add({"--scheduler", "ID", take, help});
}

void add_precision(CommandUsage& usage, PrecisionOptions& precision) {
  usage.add("--epsilon", "E", precision.epsilon, valid::positive, "The half-width to reach (default: 0.01)");
  usage.add_flag("--relative", precision.relative, "Take the half-width relative to the value");
  usage.add("--runs", "N", precision.runs, valid::runs,
            "A number of runs instead; with --relative, a budget");
}

void add_json(CommandUsage& usage, bool& json) { usage.add_flag("--json", json, "Print one JSON object"); }

void add_session_options(CommandUsage& usage, SessionOptions& session_options) {
  usage.add("--threads", "T", session_options.threads, "Per process (default: the cores that it may use)");
  usage.add("--time-limit", "8h", session_options.time_limit, "Stop then, resumable, with bounds that hold");
  usage.add("--pause-at", "UNIX_TIME", session_options.pause_at,
            "Stop then as on SIGUSR1; for batch scripts");
  add_json(usage, session_options.json);
}

void add_force(CommandUsage& usage, bool& force) {
  usage.add_flag("--force", force, "Also replace files that are not this command's own output");
}

void add_output(CommandUsage& usage, OutputOptions& output) {
  usage.add("--out", "FILE.h5", output.file, "The result file; one of the same campaign is resumed");
  add_force(usage, output.force);
  usage["--force"].help += ", or hold another campaign";
}

}  // namespace assay::cli
