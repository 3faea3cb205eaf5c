#include "cli/usage.h"

#include "kernel/languages/languages.h"

namespace assay::cli {

void add_model(Usage& usage, SubjectOptions& subject, const char* model_help) {
  usage.add_file("MODEL", subject.model, model_help);
  const auto sort_files = [&subject](const Words& files) {
    for (const std::string& file : files) {
      if (languages::is_word_part(file) || subject.property_file) {
        subject.parts.push_back(file);  // Reading the files will refuse a second one of properties.
      } else {
        subject.property_file = file;
      }
    }
  };
  usage.add({"PROPS", "", sort_files, "A file of properties, and a Word model's other .docx and .csv files"});
}

void add_properties(Usage& usage, SubjectOptions& subject, const char* model_help) {
  add_model(usage, subject, model_help);
  usage.add("--property", "TEXT", subject.properties, "A property, written as in such a file; repeatable");
  usage.add("--name", "NAME", subject.names, "A property of MODEL or PROPS; repeatable (default: all)");
  usage.add("--const", "N=20,K=1:1:4", subject.constants, "Values of constants; ranges make a sweep");
}

void add_subject(Usage& usage, SubjectOptions& subject, const char* model_help) {
  add_properties(usage, subject, model_help);
  usage.add("--seed", "S", subject.seed, "Settles every run (default: a fresh one)");
  usage.add("--max-steps", "N", subject.max_steps, "A longer run is undecided (default: 1e7)");
  usage.add("--horizon", "0:500:5000", subject.horizon, "Ends what has no bound, in ticks or with a unit");
}

void add_precision(Usage& usage, PrecisionOptions& precision) {
  usage.add("--epsilon", "E", precision.epsilon, "The half-width to reach (default: 0.01)");
  usage.add_flag("--relative", precision.relative, "Take the half-width relative to the value");
  usage.add("--runs", "N", precision.runs, "A number of runs instead; with --relative, a budget");
}

void add_json(Usage& usage, bool& json) { usage.add_flag("--json", json, "Print one JSON object"); }

void add_sitting(Usage& usage, SittingOptions& sitting) {
  usage.add("--threads", "T", sitting.threads, "Per process (default: the cores that it may use)");
  usage.add("--time-limit", "8h", sitting.time_limit, "Stop then, resumable, with bounds that hold");
  usage.add("--pause-at", "UNIX_TIME", sitting.pause_at, "Stop then as on SIGUSR1; for batch scripts");
  add_json(usage, sitting.json);
}

void add_force(Usage& usage, bool& force) {
  usage.add_flag("--force", force, "Also replace files that are not this command's own output");
}

void add_output(Usage& usage, OutputOptions& output) {
  usage.add("--out", "FILE.h5", output.file, "The result file; one of the same campaign is resumed");
  add_force(usage, output.force);
  usage["--force"].help += ", or hold another campaign";
}

}  // namespace assay::cli
