#pragma once

#include <algorithm>
#include <deque>
#include <functional>

#include "campaign/option_parsers.h"
#include "cli/options.h"

/// Describes the parameters of each command as data. The parser, the help, the manual page and the shell
/// completion are all made from it. Only argument_parser.cpp knows the library that parses.
namespace assay::cli {

/// A parameter is an option if its name begins with a dash, and otherwise a positional argument.
struct CliParameter {
  using SingleValueCallback = std::function<void(const std::string&)>;
  using ValueListCallback = std::function<void(const StringList&)>;

  std::string name;
  std::string
      value_name;  ///< Shown in the help. If it is in brackets, the value is optional and defaults to "".
  std::variant<bool*, SingleValueCallback, ValueListCallback> target;
  std::string help;
  bool is_required = false;
  char separator = 0;  ///< Separates several values in one argument.
  StringList excludes, needs;
};

/// The parameters of one command. Each `add` binds a parameter to the field that receives its value. `kind`
/// is the name of that value in the help.
struct CommandUsage {
  // We convert numbers ourselves, since CLI11 would read -1 as 2^64 - 1 and 010 as 8, and refuse 1e6.
  template <class T>
  CliParameter& add(const std::string& name, const char* kind, std::optional<T>& value,
                    T (*parse)(const campaign::OptionValue&), const char* help) {
    return add(
        {name, kind, [&value, name, parse](const std::string& text) { value = parse({name, text}); }, help});
  }
  template <class T, class Range>
    requires std::is_class_v<Range>
  CliParameter& add(const std::string& name, const char* kind, std::optional<T>& value, Range range,
                    const char* help) {
    const auto take = [&value, name, range](const std::string& text) {
      value = campaign::OptionValue{name, text}.within(range);
    };
    return add({name, kind, take, help});
  }
  CliParameter& add(const std::string& name, const char* kind, OptionalValue& value, const char* help) {
    return add({name, kind, [&value, name](const std::string& text) { value = {name, text}; }, help});
  }
  CliParameter& add(const char* name, const char* kind, std::optional<std::string>& value, const char* help) {
    return add({name, kind, [&value](const std::string& text) { value = text; }, help});
  }
  CliParameter& add(const char* name, const char* kind, StringList& values, const char* help) {
    return add({name, kind, [&values](const StringList& words) { values = words; }, help});
  }
  CliParameter& add_flag(const char* name, bool& is_given, const char* help) {
    return add({name, "", &is_given, help});
  }
  void add_file(const char* name, std::string& path, const char* help) {
    add({name, "", [&path](const std::string& text) { path = text; }, help, true});
  }
  CliParameter& add(const CliParameter& parameter) { return parameters.emplace_back(parameter); }

  CliParameter& operator[](std::string_view name) {
    return *std::ranges::find(parameters, name, &CliParameter::name);
  }

  std::deque<CliParameter> parameters;
  std::string footer;
  bool allows_extra_arguments = false;
};

inline constexpr const char* any_model_help =
    "A .req or .docx model, or a Markov model in the PRISM language or JANI";

// These add the groups of parameters that several commands share.
void add_model(CommandUsage& usage, InputOptions& input_options, const char* model_help);
void add_properties(CommandUsage& usage, InputOptions& input_options, const char* model_help);
void add_input_options(CommandUsage& usage, InputOptions& input_options, const char* model_help);
void add_scheduler(CommandUsage& usage, InputOptions& input_options, const char* help);
void add_precision(CommandUsage& usage, PrecisionOptions& precision);
void add_json(CommandUsage& usage, bool& json);
void add_session_options(CommandUsage& usage, SessionOptions& session_options);
void add_force(CommandUsage& usage, bool& force);
void add_output(CommandUsage& usage, OutputOptions& output);

// Each binds its parameters to the fields of the command.
void declare_parameters(CommandUsage& usage, CheckCommand& command);
void declare_parameters(CommandUsage& usage, VerifyCommand& command);
void declare_parameters(CommandUsage& usage, ArgueCommand& command);
void declare_parameters(CommandUsage& usage, TeslCommand& command);
void declare_parameters(CommandUsage& usage, RunCommand& command);
void declare_parameters(CommandUsage& usage, ResumeCommand& command);
void declare_parameters(CommandUsage& usage, StatusCommand& command);
void declare_parameters(CommandUsage& usage, ReportCommand& command);
void declare_parameters(CommandUsage& usage, SubmitCommand& command);
void declare_parameters(CommandUsage& usage, SimulateCommand& command);
void declare_parameters(CommandUsage& usage, ExplainCommand& command);
void declare_parameters(CommandUsage& usage, ImportCommand& command);
void declare_parameters(CommandUsage& usage, LintCommand& command);
void declare_parameters(CommandUsage& usage, DiagramCommand& command);
void declare_parameters(CommandUsage& usage, TestgenCommand& command);
void declare_parameters(CommandUsage& usage, TestCommand& command);
void declare_parameters(CommandUsage& usage, CodegenCommand& command);

}  // namespace assay::cli
