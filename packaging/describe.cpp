// Generates the manual page and the bash completion from the program's own command table.
#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <regex>

#include "cli/command_table.h"
#include "kernel/support/version.h"

namespace assay::packaging {
namespace {

using cli::CliParameter;
using cli::CommandEntry;

bool is_option(const CliParameter& parameter) { return parameter.name.starts_with('-'); }

/// Escapes text for roff, which would otherwise typeset a hyphen as a dash and read a line that begins with a
/// full stop as a request.
std::string in_roff(const std::string& text) {
  static const std::regex backslash(R"(\\)");
  static const std::regex hyphen("-");
  static const std::regex quote("'");
  static const std::regex leading_stop(R"((^|\n)\.)");
  std::string safe = std::regex_replace(text, backslash, R"(\e)");
  safe = std::regex_replace(safe, hyphen, R"(\-)");
  safe = std::regex_replace(safe, quote, R"(\(aq)");
  return std::regex_replace(safe, leading_stop, R"($1\&.)");
}

std::string as_typed(const std::string& text) { return fmt::format(".PP\n.nf\n{}\n.fi\n", in_roff(text)); }

std::string section_on(const CommandEntry& entry) {
  std::string heading = fmt::format("assay {}", entry.name);
  std::string parameters;
  for (const CliParameter& parameter : entry.usage.parameters) {
    if (!is_option(parameter))
      heading += parameter.is_required ? " " + parameter.name : " [" + parameter.name + "]";
    parameters += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", in_roff(parameter.name),
                              in_roff(parameter.value_name), in_roff(parameter.help));
  }
  return fmt::format(".SS {}\n{}.\n{}{}", in_roff(heading), in_roff(entry.summary), parameters,
                     as_typed(entry.usage.footer));
}

std::string manual_page(const std::vector<CommandEntry>& entries) {
  std::string sections;
  for (const CommandEntry& entry : entries) sections += section_on(entry);
  return fmt::format(R"(.TH ASSAY 1 "" "assay {}"
.SH NAME
assay \- a distributed statistical model checker
.SH SYNOPSIS
\fBassay\fR \fICOMMAND\fR [\fIARGUMENT\fR...]
.SH DESCRIPTION
assay estimates and verifies properties of control systems and Markov models, on threads and MPI ranks.
Each number comes with its guarantee, and a campaign that was stopped can be resumed from its result file.
{}.SH COMMANDS
{}.SH EXIT STATUS
{}
.SH FILES
.TP
\fIPREFIX\fR/share/doc/assay
The whole manual, beginning with README.md, and the examples.
)",
                     program_version(), as_typed(cli::help_examples), sections,
                     in_roff(cli::exit_status_help));
}

std::string completion(const std::vector<CommandEntry>& entries) {
  cli::StringList commands;
  std::string cases;
  for (const CommandEntry& entry : entries) {
    cli::StringList options;
    for (const CliParameter& parameter : entry.usage.parameters) {
      if (is_option(parameter)) options.push_back(parameter.name);
    }
    commands.emplace_back(entry.name);
    cases += fmt::format("    {}) words='{} --help' ;;\n", entry.name, fmt::join(options, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Completes assay's commands and their options. Any other word is left to bash, as a file's name.
_assay() {{
  local i command_at=1 words='{} --help --version' word=${{COMP_WORDS[COMP_CWORD]}}
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${{COMP_WORDS[1]}} == submit && ${{COMP_WORDS[i]}} == -- ]] && command_at=$((i + 1))
  done
  COMPREPLY=()
  [[ $COMP_CWORD == "$command_at" || $word == -* ]] || return 0
  ((COMP_CWORD == command_at)) || case ${{COMP_WORDS[command_at]}} in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _assay assay
)sh",
                     fmt::join(commands, " "), cases);
}

}  // namespace
}  // namespace assay::packaging

int main() try {
  const std::vector<assay::cli::CommandEntry> entries = assay::cli::command_table();
  fmt::output_file("assay.1").print("{}", assay::packaging::manual_page(entries));
  fmt::output_file("assay.bash").print("{}", assay::packaging::completion(entries));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
