#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

#include "cli/offers.h"
#include "kernel/base/diagnostic.h"
#include "kernel/base/match.h"
#include "kernel/base/spelling.h"
#include "kernel/base/version.h"

namespace assay::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Parameter& parameter) {
  const std::string& name = parameter.name;
  return match(
      parameter.target, [&](bool* is_given) { return app.add_flag(name, *is_given, parameter.help); },
      [&](const Parameter::One& take) {
        if (!parameter.kind.starts_with('['))
          return app.add_option_function<std::string>(name, take, parameter.help);
        const auto take_any = [take](const Words& words) { take(words.empty() ? "" : words.front()); };
        return app.add_option_function<Words>(name, take_any, parameter.help)
            ->expected(0, 1)
            ->allow_extra_args(false);
      },
      [&](const Parameter::Many& take) {
        return app.add_option_function<Words>(name, take, parameter.help)
            ->allow_extra_args(!name.starts_with('-'));
      });
}

void declare(CLI::App& app, const Usage& usage) {
  for (const Parameter& parameter : usage.parameters)
    declare(app, parameter)
        ->type_name(parameter.kind)
        ->required(parameter.is_required)
        ->delimiter(parameter.separator);
  for (const Parameter& parameter : usage.parameters) {
    for (const std::string& other : parameter.excludes) app.get_option(parameter.name)->excludes(other);
    for (const std::string& other : parameter.needs) app.get_option(parameter.name)->needs(other);
  }
  app.allow_extras(usage.passes_on_the_rest);
  app.footer(usage.footer);
}

/// Heron takes its number of threads as `@mpl procs N --`.
Words without_runtime_options(Words words) {
  if (words.size() >= 5 && words[0] == "tesl" && words[1] == "@mpl" && words[2] == "procs" &&
      words[4] == "--") {
    words[2] = "--threads";
    words.erase(words.begin() + 4);
    words.erase(words.begin() + 1);
  }
  return words;
}

[[noreturn]] void reject_extra(const CLI::App& app, const std::string& word) {
  Words known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  const std::string name = word.substr(0, word.find('='));
  const std::string near = did_you_mean(name, known);
  reject(word.starts_with('-') ? fmt::format("`assay {}` has no option {}", app.get_name(), name)
                               : fmt::format("'{}' is one argument too many", word),
         near.empty() ? fmt::format("see `assay {} --help`", app.get_name()) : near);
}

}  // namespace

Command parse_arguments(const Words& given) {
  const Words arguments = without_runtime_options(given);
  CLI::App app("assay, a distributed statistical model checker", "assay");
  app.set_version_flag("--version", fmt::format("assay {}", program_version()));
  app.require_subcommand(1);
  app.get_formatter()->column_width(28);
  const std::vector<Offer> offers = offered_commands();
  Command chosen;
  Words names;
  for (const Offer& offer : offers) {
    declare(*app.add_subcommand(offer.name, offer.summary)->callback([&] { chosen = *offer.command; }),
            offer.usage);
    names.emplace_back(offer.name);
  }
  app.footer(fmt::format("{}\n\n`assay COMMAND --help` says more.\n\nExit status: {}", first_examples,
                         exit_statuses));

  if (arguments.empty()) reject("a command is needed", "see `assay --help`");
  const std::string& first = arguments.front();
  if (!first.starts_with('-') && std::ranges::count(names, first) == 0) {
    const std::string near = did_you_mean(first, names);
    reject(fmt::format("there is no command '{}'", first), near.empty() ? "see `assay --help`" : near);
  }
  const auto end = first == "submit" ? std::ranges::find(arguments, "--") : arguments.end();
  try {
    app.parse(Words(std::reverse_iterator(end), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{fmt::format("{}\n", version.what())};
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty()) reject("a command is needed", "see `assay --help`");
    const CLI::App& command = *app.get_subcommands().front();
    if (!command.get_allow_extras() && command.remaining_size() > 0)
      reject_extra(command, command.remaining().front());
    reject(error.what(), fmt::format("see `assay {} --help`", command.get_name()));
  }
  match(chosen, [](auto& command) {
    if constexpr (requires { command.sitting.exports.force = command.output.force; })
      command.sitting.exports.force = command.output.force;
  });
  if (auto* submission = std::get_if<SubmitCommand>(&chosen)) {
    submission->sbatch_options = app.get_subcommand("submit")->remaining();
    if (end != arguments.end()) submission->command.assign(end + 1, arguments.end());
  }
  return chosen;
}

}  // namespace assay::cli
