#include "kernel/numeric/scheduler_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "kernel/support/syntax/csv_sheet.h"
#include "kernel/support/text.h"

namespace assay::numeric {
namespace {

using syntax::CsvCell;
using syntax::CsvRecord;

// The spaces keep these apart from the names of variables.
constexpr const char* action_heading = "chosen action";
constexpr const char* commands_heading = "chosen commands";

/// Names each command by its line. It adds the column if the line has several commands, and a number if the
/// same text has become several, as in a renamed module. The commands that a pass has added get no name.
std::map<ir::MoveId, std::string> name_by_position(const ir::GuardedCommands& commands) {
  std::map<std::size_t, std::vector<ir::MoveId>> by_offset;
  std::string_view text;
  for (std::uint32_t i = 0; i < commands.moves.size(); ++i) {
    const auto* const command = std::get_if<ir::Command>(&commands.moves[i]);
    if (command == nullptr || !command->span.source) continue;
    text = command->span.source->text;
    by_offset[command->span.begin].push_back(ir::MoveId{i});
  }
  std::map<std::size_t, std::map<std::size_t, std::vector<ir::MoveId>>> by_line_and_column;
  std::size_t position = 0;
  std::size_t line = 1;
  std::size_t column = 1;
  for (auto& [offset, copies] : by_offset) {
    for (; position < offset; ++position) {
      column += is_utf8_continuation(text.at(position)) ? 0 : 1;
      if (text[position] != '\n') continue;
      ++line;
      column = 1;
    }
    by_line_and_column[line][column] = std::move(copies);
  }
  std::map<ir::MoveId, std::string> names;
  for (const auto& [line_number, by_column] : by_line_and_column) {
    for (const auto& [column_number, copies] : by_column) {
      for (std::size_t i = 0; i < copies.size(); ++i) {
        names[copies[i]] = fmt::format("line {}{}{}", line_number,
                                       by_column.size() > 1 ? fmt::format(" column {}", column_number) : "",
                                       copies.size() > 1 ? fmt::format(" copy {}", i + 1) : "");
      }
    }
  }
  return names;
}

std::string without_case_or_spaces(std::string_view text) {
  std::string plain = lower_case(text);
  std::erase_if(plain, [](char c) { return white_space.find(c) != std::string_view::npos; });
  return plain;
}

/// syntax::csv_line puts an apostrophe before a text that a spreadsheet would take for a formula.
bool spells(const CsvCell& cell, std::string_view name) {
  return cell.text == name || (cell.text.starts_with('\'') && std::string_view(cell.text).substr(1) == name);
}

}  // namespace

class SchedulerFormat::Reader {
 public:
  Reader(const SchedulerFormat& format, const Span& file)
      : format_(format),
        model_(format.model_),
        sheet_(file, [&](const std::string& text) { return is_heading(text); }) {
    for (const auto& [command, name] : format.command_names_)
      commands_by_name_[without_case_or_spaces(name)] = command;
    action_column_ = find_column(action_heading);
    commands_column_ = find_column(commands_heading);
    if (!action_column_ && !commands_column_) reject_missing_column(commands_heading);
    for (const ir::VarId id : format.variables_) {
      const std::optional<std::size_t> column = find_column(model_[id].name);
      if (!column) reject_missing_column(model_[id].name);
      variable_columns_.push_back(*column);
    }
  }

  SchedulerTable read() const {
    SchedulerTable table;
    ir::State state = model_.initial_state();
    sheet_.for_each_row([&](const CsvRecord& row) {
      for (std::size_t i = 0; i < variable_columns_.size(); ++i) {
        const ir::VarId id = format_.variables_[i];
        state[index(id)] = read_value(cell_at(row, variable_columns_[i]), model_[id]);
      }
      const Combination choice = read_choice(row, state);
      if (table.try_emplace(format_.key_of(state), choice).first->second.commands != choice.commands)
        reject(span_of(row), "an earlier row makes another choice in this state");
      if (table.size() > max_scheduler_rows)
        reject(span_of(row), fmt::format("this is past the limit of {} states", max_scheduler_rows));
    });
    return table;
  }

 private:
  static Span span_of(const CsvRecord& row) { return row.front().span.through(row.back().span); }

  /// A record lacks its empty cells at the end.
  static CsvCell cell_at(const CsvRecord& row, std::optional<std::size_t> column) {
    return column && *column < row.size() ? row[*column] : CsvCell{"", span_of(row)};
  }

  bool is_heading(const std::string& text) const {
    const std::string plain = without_case_or_spaces(text);
    return plain == without_case_or_spaces(action_heading) ||
           plain == without_case_or_spaces(commands_heading) ||
           std::ranges::any_of(format_.variables_, [&](ir::VarId id) { return model_[id].name == text; });
  }

  /// The case of a heading matters only where it tells two columns apart.
  std::optional<std::size_t> find_column(const std::string& heading) const {
    const CsvRecord& header = sheet_.header();
    const auto is_variable = [&](const CsvCell& cell) {
      return std::ranges::any_of(format_.variables_,
                                 [&](ir::VarId id) { return spells(cell, model_[id].name); });
    };
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < header.size(); ++column) {
      const CsvCell& cell = header[column];
      if (!spells(cell, heading) &&
          (without_case_or_spaces(cell.text) != without_case_or_spaces(heading) || is_variable(cell)))
        continue;
      if (found) reject(cell.span, fmt::format("there is already a column '{}'", heading));
      found = column;
    }
    return found;
  }

  [[noreturn]] void reject_missing_column(std::string_view heading) const {
    reject(span_of(sheet_.header()), fmt::format("this scheduler has no column '{}'", heading),
           fmt::format("it needs one for each variable, and '{}' or '{}'", action_heading, commands_heading));
  }

  ir::Value read_value(const CsvCell& cell, const ir::Variable& variable) const {
    if (variable.enumerators) {
      const std::vector<std::string>& names = *variable.enumerators;
      const auto found =
          std::ranges::find_if(names, [&](const std::string& name) { return spells(cell, name); });
      if (found != names.end()) return static_cast<ir::Value>(found - names.begin());
    } else if (const std::string word = lower_case(cell.text);
               variable.type == ir::Type::Bool && (word == "true" || word == "false")) {
      return word == "true" ? 1 : 0;
    } else if (const std::optional<double> number = sheet_.parse_number(cell);
               number && variable.range.contains(*number) &&
               (variable.type == ir::Type::Real || *number == std::floor(*number))) {
      return *number + 0.0;  // An int is never -0.
    }
    reject(cell.span, cell.text.empty() ? fmt::format("this row has no value for '{}'", variable.name)
                                        : fmt::format("this is no value that '{}' can have", variable.name));
  }

  std::vector<ir::MoveId> read_commands(const CsvCell& cell) const {
    std::vector<ir::MoveId> commands;
    for (const std::string_view name : split(cell.text, '+')) {
      const auto found = commands_by_name_.find(without_case_or_spaces(name));
      if (found == commands_by_name_.end()) {
        reject(cell.span, fmt::format("the model has no command '{}'", trimmed(name)),
               "if its lines have moved, save the scheduler again");
      }
      commands.push_back(found->second);
    }
    std::ranges::sort(commands);
    return commands;
  }

  /// A row may leave out the action or some commands, as long as only one enabled choice fits the rest.
  Combination read_choice(const CsvRecord& row, ir::StateView state) const try {
    const CsvCell action = cell_at(row, action_column_);
    const std::vector<ir::MoveId> commands = read_commands(cell_at(row, commands_column_));
    const auto fits = [&](const Combination& choice) {
      return (action.text.empty() || spells(action, model_.actions()[choice.action])) &&
             std::ranges::includes(choice.commands, commands);
    };
    const std::vector<Combination> enabled = format_.choices_in(state);
    const std::ptrdiff_t count = std::ranges::count_if(enabled, fits);
    if (count == 1) return *std::ranges::find_if(enabled, fits);
    if (enabled.empty()) reject(span_of(row), "there is nothing to choose in this state");
    constexpr std::size_t max_listed = 20;
    Diagnostic error{.span = span_of(row),
                     .message = count == 0 ? "this choice is not enabled in this state"
                                           : "several choices in this state fit this row",
                     .notes = {"the state has these choices:"}};
    for (const Combination& choice : std::span(enabled).first(std::min(enabled.size(), max_listed)))
      error.notes.push_back(
          fmt::format("  [{}] {}", model_.actions()[choice.action], format_.name_commands(choice)));
    if (enabled.size() > max_listed)
      error.notes.push_back(fmt::format("  and {} more", enabled.size() - max_listed));
    throw InputError({error});
  } catch (const ir::EvaluationError& error) {
    reject(span_of(row), fmt::format("a guard is undefined in this state: {}", error.what()));
  }

  const SchedulerFormat& format_;
  const ir::Model& model_;
  syntax::CsvSheet sheet_;
  std::map<std::string, ir::MoveId> commands_by_name_;
  std::optional<std::size_t> action_column_, commands_column_;
  std::vector<std::size_t> variable_columns_;
};

SchedulerFormat::SchedulerFormat(const ir::Model& model)
    : model_(model),
      commands_(model.commands()),
      variables_(model.variables_of(ir::Role::Declared)),
      command_names_(name_by_position(commands_)) {
  ensure(commands_.derived_values.empty(), "a scheduler's table needs the guards of the front end");
}

std::vector<std::vector<ir::MoveId>> SchedulerFormat::enabled_combinations(ir::MoveId move,
                                                                           ir::StateView state) const {
  std::vector<std::vector<ir::MoveId>> found;
  match(
      commands_[move],
      [&](const ir::Command& command) {
        if (ir::evaluate(model_.expressions, command.guard, state) != 0) found = {{move}};
      },
      [&](const ir::Choice& choice) {
        for (const ir::MoveId part : choice.parts)
          std::ranges::move(enabled_combinations(part, state), std::back_inserter(found));
      },
      [&](const ir::Synchronization& synchronization) {
        found.emplace_back();
        for (auto part = synchronization.parts.begin(); part != synchronization.parts.end() && !found.empty();
             ++part) {
          const auto endings = enabled_combinations(*part, state);
          for (const std::vector<ir::MoveId>& beginning : std::exchange(found, {})) {
            for (const std::vector<ir::MoveId>& ending : endings)
              std::ranges::copy(ending, std::back_inserter(found.emplace_back(beginning)));
          }
        }
      });
  return found;
}

/// If the front end has left the choices to chance, they are all the moves of a state in which no time
/// passes.
std::vector<Combination> SchedulerFormat::choices_in(ir::StateView state) const {
  std::size_t option_count = commands_.nondeterministic_choices;
  if (commands_.urgent ? ir::evaluate(model_.expressions, *commands_.urgent, state) != 0
                       : option_count == 0 && commands_.time == ir::Time::Discrete)
    option_count = commands_.choices.parts.size();
  std::vector<Combination> choices;
  for (std::size_t option = 0; option < option_count; ++option) {
    for (std::vector<ir::MoveId>& commands : enabled_combinations(commands_.choices.parts[option], state)) {
      std::ranges::sort(commands);
      choices.push_back({commands_.choice_actions[option], std::move(commands)});
    }
  }
  return choices;
}

std::vector<ir::Value> SchedulerFormat::key_of(ir::StateView state) const {
  std::vector<ir::Value> key(variables_.size());
  std::ranges::transform(variables_, key.begin(), [&](ir::VarId id) { return state[index(id)]; });
  return key;
}

std::string SchedulerFormat::name_commands(const Combination& choice) const {
  std::string text;
  for (const ir::MoveId command : choice.commands)
    text += (text.empty() ? "" : " + ") + command_names_.at(command);
  return text;
}

std::string SchedulerFormat::write(const SchedulerTable& table) const {
  std::vector<std::string> cells;
  cells.reserve(variables_.size() + 2);
  for (const ir::VarId id : variables_) cells.push_back(model_[id].name);
  cells.insert(cells.end(), {action_heading, commands_heading});
  std::string text = syntax::csv_line(cells);
  for (const auto& [values, choice] : table) {
    cells.clear();
    for (std::size_t i = 0; i < values.size(); ++i)
      cells.push_back(model_[variables_[i]].format_value(values[i]));
    cells.insert(cells.end(), {commands_.actions[choice.action], name_commands(choice)});
    text += syntax::csv_line(cells);
  }
  return text;
}

SchedulerTable SchedulerFormat::read(const Span& file) const { return Reader(*this, file).read(); }

}  // namespace assay::numeric
