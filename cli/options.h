#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/option_value.h"
#include "report/files/export_options.h"

/// What a command line says, before any of it is judged.
namespace assay::cli {

using OptionalValue = std::optional<OptionValue>;
using StringList = std::vector<std::string>;

/// Which runs of which model, watched for which properties.
struct InputOptions {
  std::string model;
  StringList word_files;  ///< The other files of a model in Word.
  std::optional<std::string> property_file;
  StringList properties, names, constants;
  OptionalValue seed, max_steps, horizon, scheduler;
};

struct PrecisionOptions {
  OptionalValue epsilon, runs;
  bool relative = false;

  bool is_given() const { return epsilon || runs || relative; }
};

struct CheckOptions {
  InputOptions input;
  PrecisionOptions precision;
  OptionalValue confidence, method, reward_bound, lanes, indifference, length, effort;
  std::optional<std::string> importance;
  std::vector<OptionValue> quantiles;
  bool rare = false;
  bool distribution = false;
  bool family_wise = false;
  bool keep_verdicts = false;
};

/// What a leaf may spend.
struct ResourceOptions {
  OptionalValue memory, depth;
};

struct VerifyOptions {
  InputOptions input;
  StringList assumptions;
  OptionalValue engine, arithmetic;
  ResourceOptions budget;
};

struct ArgueOptions {
  std::string file;
  StringList constants;
  OptionalValue seed, confidence, epsilon, runs, arithmetic;
  ResourceOptions budget;
};

struct TeslOptions {
  std::optional<std::string> file;
  StringList counted;
  OptionalValue steps, seed, memory;
  bool prints_instants = false;
};

using report::ExportOptions;

/// For one start of a campaign. None of it changes a result.
struct SessionOptions {
  OptionalValue threads, time_limit, pause_at;
  bool json = false;
  ExportOptions exports;
};

struct OutputOptions {
  std::optional<std::string> file;
  bool force = false;
};

struct CheckCommand {
  CheckOptions check;
  OutputOptions output;
  SessionOptions session;
};

struct VerifyCommand {
  VerifyOptions verify;
  OutputOptions output;
  SessionOptions session;
};

struct ArgueCommand {
  ArgueOptions argue;
  OutputOptions output;
  SessionOptions session;
};

struct TeslCommand {
  TeslOptions tesl;
  std::optional<std::string> trace;  ///< To monitor.
  OutputOptions output;
  SessionOptions session;
};

struct RunCommand {
  std::string file;
  OptionalValue seed;
  bool dry_run = false;
  OutputOptions output;
  SessionOptions session;
};

struct ResumeCommand {
  std::string file;
  PrecisionOptions precision;
  ResourceOptions budget;
  std::optional<std::string> job;
  std::optional<std::string> suite;
  SessionOptions session;
};

struct StatusCommand {
  std::string file;
  bool json = false;
  bool brief = false;
  OptionalValue time_limit;
};

struct ReportCommand {
  std::string file;
  std::optional<std::string> html, csv;  ///< Empty if no file is named.
  bool json = false;
  bool force = false;
  OptionalValue time_limit;
};

struct SimulateCommand {
  InputOptions input;
  OptionalValue run, result;
  std::optional<std::string> job, inputs, against;
  StringList shown, tolerances;
  bool csv = false;
  bool vcd = false;
  bool svg = false;
  bool json = false;
  OptionalValue time_limit;
};

struct ExplainCommand {
  InputOptions input;
  OptionalValue time_limit;
};

struct LintCommand {
  StringList files, constants;
  OptionalValue effort;
  std::optional<std::string> html;
  bool json = false;
  bool force = false;
  OptionalValue time_limit;
};

struct DiagramCommand {
  InputOptions input;
  std::optional<std::string> mode, module, scenario, component, out;
  bool architecture = false;
  bool svg = false;
  bool force = false;
  OptionalValue time_limit;
};

struct TestgenCommand {
  InputOptions input;
  std::optional<std::string> component, driver;
  bool sequences = false;
  StringList goals, invariants, assumptions;
  OptionalValue depth, effort;
  OutputOptions output;
  SessionOptions session;
};

struct TestCommand {
  StringList files, constants, scenarios;
  std::optional<std::string> component, against, junit;
  OptionalValue tolerance, timeout, seed;
  bool json = false;
  bool force = false;
  OptionalValue time_limit;
};

struct CodegenCommand {
  InputOptions input;
  std::optional<std::string> component, folder;
  bool force = false;
  OptionalValue time_limit;
};

struct ImportCommand {
  StringList files;
  bool wants_template = false;
  OutputOptions output;
  OptionalValue time_limit;
};

struct SubmitCommand {
  OptionalValue nodes;
  std::optional<std::string> time;
  bool dry_run = false;
  bool force = false;
  StringList sbatch_options;
  StringList command;
};

/// For --help and --version.
struct PrintCommand {
  std::string text;
};

using CliCommand =
    std::variant<CheckCommand, VerifyCommand, ArgueCommand, TeslCommand, RunCommand, ResumeCommand,
                 StatusCommand, ReportCommand, SimulateCommand, ExplainCommand, ImportCommand, LintCommand,
                 DiagramCommand, TestgenCommand, TestCommand, CodegenCommand, SubmitCommand, PrintCommand>;

/// The arguments after the program's name. Throws InputError.
CliCommand parse_arguments(const StringList& given);

}  // namespace assay::cli
