#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "campaign/campaign_loader.h"
#include "campaign/extension.h"
#include "campaign/job_options.h"
#include "campaign/model_diagram.h"
#include "campaign/model_lint.h"
#include "campaign/single_run.h"
#include "campaign/test_runner.h"
#include "report/files/export_options.h"

/// The parsed command line, with one struct for each command. A struct holds the options of campaign/, and
/// the options that concern only the terminal and the output files.
namespace assay::cli {

namespace valid = campaign::valid;
using campaign::InputOptions;
using campaign::StringList;
using OptionalValue = std::optional<campaign::OptionValue>;
using OutputOptions = campaign::ResultFileOptions;
using report::ExportOptions;

/// The options of one start of a campaign. None of them changes a result.
struct SessionOptions {
  OptionalValue threads, time_limit, pause_at;
  bool json = false;
  ExportOptions exports;
};

struct CheckCommand {
  campaign::CheckOptions check;
  OutputOptions output;
  SessionOptions session;
};

struct VerifyCommand {
  campaign::VerifyOptions verify;
  OutputOptions output;
  SessionOptions session;
};

struct ArgueCommand {
  campaign::ArgueOptions argue;
  OutputOptions output;
  SessionOptions session;
};

struct TeslCommand {
  campaign::TeslOptions tesl;
  std::optional<std::string> trace;  ///< The trace for --monitor.
  OutputOptions output;
  SessionOptions session;
};

struct RunCommand {
  std::string file;
  std::optional<std::uint64_t> seed;
  bool dry_run = false;
  OutputOptions output;
  SessionOptions session;
};

struct ResumeCommand {
  std::string file;
  campaign::CampaignExtension extension;
  std::optional<std::string> suite;
  SessionOptions session;
};

struct StatusCommand {
  std::string file;
  bool json = false;
  bool brief = false;
  bool kept = false;
  OptionalValue time_limit;
};

struct ReportCommand {
  std::string file;
  std::optional<std::string> html, csv;  ///< An empty string if the option is given without a file.
  bool json = false;
  bool force = false;
  OptionalValue time_limit;
};

struct SimulateCommand {
  campaign::SimulateOptions simulate;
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
  campaign::LintOptions lint;
  std::optional<std::string> html;
  bool json = false;
  bool force = false;
  OptionalValue time_limit;
};

struct DiagramCommand {
  InputOptions input;
  campaign::DiagramOptions diagram;
  std::optional<std::string> out;
  bool svg = false;
  bool force = false;
  OptionalValue time_limit;
};

struct TestgenCommand {
  campaign::TestgenOptions testgen;
  OutputOptions output;
  SessionOptions session;
};

struct TestCommand {
  StringList files;  ///< The model and the suites, which are not yet in `test`.
  campaign::TestOptions test;
  std::optional<std::string> junit;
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
  bool test_only = false;
  bool wait = false;
  bool force = false;
  StringList sbatch_options;
  StringList command;
};

/// Prints the text of --help or --version.
struct PrintCommand {
  std::string text;
};

using CliCommand =
    std::variant<CheckCommand, VerifyCommand, ArgueCommand, TeslCommand, RunCommand, ResumeCommand,
                 StatusCommand, ReportCommand, SimulateCommand, ExplainCommand, ImportCommand, LintCommand,
                 DiagramCommand, TestgenCommand, TestCommand, CodegenCommand, SubmitCommand, PrintCommand>;

/// `given` has the arguments after the program's name. Throws InputError.
CliCommand parse_arguments(const StringList& given);

}  // namespace assay::cli
