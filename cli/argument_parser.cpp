// Defines `parse_arguments` of options.h. It passes the command table to the library CLI11, and turns the
// errors of that library into InputErrors with hints.

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

#include "cli/command_table.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"
#include "kernel/support/spelling.h"
#include "kernel/support/version.h"

namespace assay::cli {
namespace {

CLI::Option* declare(CLI::App& app, const CliParameter& parameter) {
  const std::string& name = parameter.name;
  return match(
      parameter.target, [&](bool* is_given) { return app.add_flag(name, *is_given, parameter.help); },
      [&](const CliParameter::SingleValueCallback& take) {
        if (!parameter.value_name.starts_with('['))
          return app.add_option_function<std::string>(name, take, parameter.help);
        const auto take_any = [take](const StringList& words) { take(words.empty() ? "" : words.front()); };
        return app.add_option_function<StringList>(name, take_any, parameter.help)
            ->expected(0, 1)
            ->allow_extra_args(false);
      },
      [&](const CliParameter::ValueListCallback& take) {
        return app.add_option_function<StringList>(name, take, parameter.help)
            ->allow_extra_args(!name.starts_with('-'));
      });
}

void declare(CLI::App& app, const CommandUsage& usage) {
  for (const CliParameter& parameter : usage.parameters)
    declare(app, parameter)
        ->type_name(parameter.value_name)
        ->required(parameter.is_required)
        ->delimiter(parameter.separator);
  for (const CliParameter& parameter : usage.parameters) {
    for (const std::string& other : parameter.excludes) app.get_option(parameter.name)->excludes(other);
    for (const std::string& other : parameter.needs) app.get_option(parameter.name)->needs(other);
  }
  app.allow_extras(usage.allows_extra_arguments);
  app.footer(usage.footer);
}

/// Heron is another solver for TESL, whose command lines `assay tesl` accepts. It takes its number of threads
/// as `@mpl procs N --`, which becomes `--threads N`.
StringList translate_heron_options(StringList words) {
  if (words.size() >= 5 && words[0] == "tesl" && words[1] == "@mpl" && words[2] == "procs" &&
      words[4] == "--") {
    words[2] = "--threads";
    words.erase(words.begin() + 4);
    words.erase(words.begin() + 1);
  }
  return words;
}

[[noreturn]] void reject_unknown_argument(const CLI::App& app, const std::string& word) {
  StringList known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string name = word.substr(0, word.find('='));
  const std::string near = did_you_mean(name, known);
  reject(word.starts_with('-') ? fmt::format("`assay {}` has no option {}", app.get_name(), name)
                               : fmt::format("'{}' is one argument too many", word),
         near.empty() ? fmt::format("see `assay {} --help`", app.get_name()) : near);
}

}  // namespace

CliCommand parse_arguments(const StringList& given) {
  const StringList arguments = translate_heron_options(given);
  CLI::App app("assay, a distributed statistical model checker", "assay");
  app.set_version_flag("--version", fmt::format("assay {}", program_version()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  const std::vector<CommandEntry> entries = command_table();
  CliCommand chosen;
  StringList names;
  for (const CommandEntry& entry : entries) {
    declare(*app.add_subcommand(entry.name, entry.summary)->callback([&] { chosen = *entry.command; }),
            entry.usage);
    names.emplace_back(entry.name);
  }
  app.footer(fmt::format("{}\n\n`assay COMMAND --help` says more.\n\nExit status: {}", help_examples,
                         exit_status_help));

  if (arguments.empty()) reject("a command is needed", "see `assay --help`");
  const std::string& first = arguments.front();
  if (!first.starts_with('-') && std::ranges::count(names, first) == 0) {
    const std::string near = did_you_mean(first, names);
    reject(fmt::format("there is no command '{}'", first), near.empty() ? "see `assay --help`" : near);
  }
  const auto end = first == "submit" ? std::ranges::find(arguments, "--") : arguments.end();
  try {
    app.parse(StringList(std::reverse_iterator(end), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) reject("a command is needed", "see `assay --help`");
    const CLI::App& command = *app.get_subcommands().front();
    if (!command.get_allow_extras() && command.remaining_size() > 0)
      reject_unknown_argument(command, command.remaining().front());
    reject(error.what(), fmt::format("see `assay {} --help`", command.get_name()));
  }
  match(chosen, [](auto& command) {
    if constexpr (requires { command.session.exports.force = command.output.force; })
      command.session.exports.force = command.output.force;
  });
  if (auto* submission = std::get_if<SubmitCommand>(&chosen)) {
    submission->sbatch_options = app.get_subcommand("submit")->remaining();
    if (end != arguments.end()) submission->command.assign(end + 1, arguments.end());
  }
  return chosen;
}

}  // namespace assay::cli
