#pragma once

#include <algorithm>
#include <deque>
#include <functional>

#include "cli/options.h"

/// What a command takes, as data. Only arguments.cpp knows the library that parses by it.
namespace assay::cli {

/// An option if its name begins with a dash, and else a positional argument.
struct Parameter {
  using One = std::function<void(const std::string&)>;
  using Many = std::function<void(const Words&)>;

  std::string name;
  std::string
      kind;  ///< What help calls its value. In brackets, the value may be left out, and is then empty.
  std::variant<bool*, One, Many> target;
  std::string help;
  bool is_required = false;
  char separator = 0;  ///< Between several values in one word.
  Words excludes, needs;
};

struct Usage {
  // Numbers stay text here: CLI11 would read -1 as 2^64 - 1 and 010 as 8, and refuse 1e6.
  Parameter& add(const std::string& name, const char* kind, Option& value, const char* help) {
    return add({name, kind, [&value, name](const std::string& text) { value = {name, text}; }, help});
  }
  Parameter& add(const char* name, const char* kind, std::optional<std::string>& value, const char* help) {
    return add({name, kind, [&value](const std::string& text) { value = text; }, help});
  }
  Parameter& add(const char* name, const char* kind, Words& values, const char* help) {
    return add({name, kind, [&values](const Words& words) { values = words; }, help});
  }
  Parameter& add_flag(const char* name, bool& is_given, const char* help) {
    return add({name, "", &is_given, help});
  }
  void add_file(const char* name, std::string& path, const char* help) {
    add({name, "", [&path](const std::string& text) { path = text; }, help, true});
  }
  Parameter& add(const Parameter& parameter) { return parameters.emplace_back(parameter); }

  Parameter& operator[](std::string_view name) {
    return *std::ranges::find(parameters, name, &Parameter::name);
  }

  std::deque<Parameter> parameters;
  std::string footer;
  bool passes_on_the_rest = false;
};

inline constexpr const char* either_language =
    "A .req or .docx model, or a Markov model in the PRISM language or JANI";

// Groups that several commands share.
void add_model(Usage& usage, SubjectOptions& subject, const char* model_help);
void add_properties(Usage& usage, SubjectOptions& subject, const char* model_help);
void add_subject(Usage& usage, SubjectOptions& subject, const char* model_help);
void add_precision(Usage& usage, PrecisionOptions& precision);
void add_json(Usage& usage, bool& json);
void add_sitting(Usage& usage, SittingOptions& sitting);
void add_force(Usage& usage, bool& force);
void add_output(Usage& usage, OutputOptions& output);

// Each binds its parameters to the fields of the command.
void describe(Usage& usage, CheckCommand& command);
void describe(Usage& usage, VerifyCommand& command);
void describe(Usage& usage, ArgueCommand& command);
void describe(Usage& usage, TeslCommand& command);
void describe(Usage& usage, RunCommand& command);
void describe(Usage& usage, ResumeCommand& command);
void describe(Usage& usage, StatusCommand& command);
void describe(Usage& usage, ReportCommand& command);
void describe(Usage& usage, SubmitCommand& command);
void describe(Usage& usage, SimulateCommand& command);
void describe(Usage& usage, ExplainCommand& command);
void describe(Usage& usage, ImportCommand& command);
void describe(Usage& usage, LintCommand& command);
void describe(Usage& usage, DiagramCommand& command);
void describe(Usage& usage, TestgenCommand& command);
void describe(Usage& usage, TestCommand& command);
void describe(Usage& usage, CodegenCommand& command);

}  // namespace assay::cli
