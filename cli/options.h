#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/typed.h"

/// What a command line says, before any of it is judged.
namespace assay::cli {

using Option = std::optional<Typed>;
using Words = std::vector<std::string>;

/// Which runs of which model, watched for which properties.
struct SubjectOptions {
  std::string model;
  Words parts;  ///< The other files of a model in Word.
  std::optional<std::string> property_file;
  Words properties, names, constants;
  Option seed, max_steps, horizon, scheduler;
};

struct PrecisionOptions {
  Option epsilon, runs;
  bool relative = false;

  bool is_given() const { return epsilon || runs || relative; }
};

struct CheckOptions {
  SubjectOptions subject;
  PrecisionOptions precision;
  Option confidence, method, reward_bound, lanes, indifference, length, effort;
  std::optional<std::string> importance;
  std::vector<Typed> quantiles;
  bool rare = false;
  bool distribution = false;
  bool family_wise = false;
  bool keep_verdicts = false;
};

/// What a leaf may spend.
struct BudgetOptions {
  Option memory, depth;
};

struct VerifyOptions {
  SubjectOptions subject;
  Words assumptions;
  Option engine, arithmetic;
  BudgetOptions budget;
};

struct ArgueOptions {
  std::string file;
  Words constants;
  Option seed, confidence, epsilon, runs, arithmetic;
  BudgetOptions budget;
};

struct TeslOptions {
  std::optional<std::string> file;
  Words counted;
  Option steps, seed, memory;
  bool prints_instants = false;
};

/// Where to write counterexamples, the graphs of arguments, test suites, and what TESL files put out.
struct ExportOptions {
  std::optional<std::string> csv, vcd, dot, folder;
  std::optional<std::string> suite;  ///< As JSON.
  bool prints_csv = false;
  bool force = false;
};

/// For one start of a campaign. None of it changes a result.
struct SittingOptions {
  Option threads, time_limit, pause_at;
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
  SittingOptions sitting;
};

struct VerifyCommand {
  VerifyOptions verify;
  OutputOptions output;
  SittingOptions sitting;
};

struct ArgueCommand {
  ArgueOptions argue;
  OutputOptions output;
  SittingOptions sitting;
};

struct TeslCommand {
  TeslOptions tesl;
  std::optional<std::string> trace;  ///< To monitor.
  OutputOptions output;
  SittingOptions sitting;
};

struct RunCommand {
  std::string file;
  Option seed;
  bool dry_run = false;
  OutputOptions output;
  SittingOptions sitting;
};

struct ResumeCommand {
  std::string file;
  PrecisionOptions precision;
  BudgetOptions budget;
  std::optional<std::string> job;
  std::optional<std::string> suite;
  SittingOptions sitting;
};

struct StatusCommand {
  std::string file;
  bool json = false;
  bool brief = false;
  Option time_limit;
};

struct ReportCommand {
  std::string file;
  std::optional<std::string> html, csv;  ///< Empty if no file is named.
  bool json = false;
  bool force = false;
  Option time_limit;
};

struct SimulateCommand {
  SubjectOptions subject;
  Option run, result;
  std::optional<std::string> job, inputs, against;
  Words shown, tolerances;
  bool csv = false;
  bool vcd = false;
  bool svg = false;
  bool json = false;
  Option time_limit;
};

struct ExplainCommand {
  SubjectOptions subject;
  Option time_limit;
};

struct LintCommand {
  Words files, constants;
  Option effort;
  std::optional<std::string> html;
  bool json = false;
  bool force = false;
  Option time_limit;
};

struct DiagramCommand {
  SubjectOptions subject;
  std::optional<std::string> mode, module, scenario, component, out;
  bool architecture = false;
  bool svg = false;
  bool force = false;
  Option time_limit;
};

struct TestgenCommand {
  SubjectOptions subject;
  std::optional<std::string> component, driver;
  bool sequences = false;
  Words goals, invariants, assumptions;
  Option depth, effort;
  OutputOptions output;
  SittingOptions sitting;
};

struct TestCommand {
  Words files, constants, scenarios;
  std::optional<std::string> component, against, junit;
  Option tolerance, timeout, seed;
  bool json = false;
  bool force = false;
  Option time_limit;
};

struct CodegenCommand {
  SubjectOptions subject;
  std::optional<std::string> component, folder;
  bool force = false;
  Option time_limit;
};

struct ImportCommand {
  Words files;
  bool wants_template = false;
  OutputOptions output;
  Option time_limit;
};

struct SubmitCommand {
  Option nodes;
  std::optional<std::string> time;
  bool dry_run = false;
  bool force = false;
  Words sbatch_options;
  Words command;
};

/// For --help and --version.
struct PrintCommand {
  std::string text;
};

using Command =
    std::variant<CheckCommand, VerifyCommand, ArgueCommand, TeslCommand, RunCommand, ResumeCommand,
                 StatusCommand, ReportCommand, SimulateCommand, ExplainCommand, ImportCommand, LintCommand,
                 DiagramCommand, TestgenCommand, TestCommand, CodegenCommand, SubmitCommand, PrintCommand>;

/// The arguments after the program's name. Throws InputError.
Command parse_arguments(const Words& given);

}  // namespace assay::cli
