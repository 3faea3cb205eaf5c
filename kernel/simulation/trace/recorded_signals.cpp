#include "kernel/simulation/trace/recorded_signals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "kernel/simulation/trace/cell_value.h"
#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/simulation/trace/heading_parser.h"
#include "kernel/simulation/trace/vcd_reader.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"

namespace assay::trace {
namespace {

/// The tolerance in ticks. A time that was accumulated or stored as a float is off by less than this.
constexpr double tick_tolerance = 1e-3;
/// A logger's file may have hundreds of channels that the model lacks.
constexpr std::size_t max_warnings = 10;

class CsvSignalReader {
 public:
  CsvSignalReader(const Span& file, const ir::Program& program, SignalPurpose purpose,
                  std::uint32_t step_limit)
      : model_(program.model),
        purpose_(purpose),
        step_limit_(step_limit),
        headings_(program),
        sheet_(file,
               [&](const std::string& text) {
                 return !std::holds_alternative<UnknownHeading>(headings_.read(text));
               }),
        recorded_{.source = file.source},
        variable_by_column_(sheet_.header().size()) {}

  RecordedSignals read() && {
    for (std::size_t column = 0; column < sheet_.header().size(); ++column) read_heading(column);
    require_variables();
    choose_time_column();
    if (unknown_columns_ > max_warnings)
      recorded_.warnings.back().notes.push_back(
          fmt::format("so are {} more", unknown_columns_ - max_warnings));
    errors_.attempt([&] { sheet_.for_each_row([&](const CsvRecord& row) { read_row(row); }); });
    errors_.throw_if_any();
    if (recorded_.samples.empty() && recorded_.choices.empty())
      reject(sheet_.header().front().span, "there are no values below this header");
    warn_of_empty_columns();
    recorded_.last_step = static_cast<std::uint32_t>(std::ceil(step_));
    return std::move(recorded_);
  }

 private:
  void read_heading(std::size_t column) {
    const CsvCell& cell = sheet_.header()[column];
    const auto refuse_second = [&](bool has_one, std::string_view what) {
      if (has_one) reject(cell.span, fmt::format("this is a second column for {}", what));
    };
    match(
        headings_.read(cell.text),
        [&](ir::VarId id) {
          if (!is_relevant(purpose_, model_, id)) return;
          refuse_second(!variables_.insert(id).second, "'" + model_[id].name + "'");
          variable_by_column_[column] = id;
        },
        [&](const AmbiguousHeading& heading) {
          reject(cell.span,
                 fmt::format("'{}' could be '{}' or '{}'", cell.text, model_[heading.one].name,
                             model_[heading.another].name),
                 "spell it as the model does");
        },
        [&](const StepHeading&) {
          refuse_second(step_column_.has_value(), "the step");
          step_column_ = column;
        },
        [&](const TimeHeading& time) {
          refuse_second(time_column_.has_value(), "the time");
          if (!time.seconds)
            reject(cell.span, fmt::format("'{}' is no unit of time", time.unit), "use us, ms, s, min or h");
          time_column_ = column;
          seconds_per_unit_ = *time.seconds;
          may_have_units_row_ = time.unit.empty();
        },
        [&](const ChoicesHeading&) {
          refuse_second(choices_column_.has_value(), "the choices");
          if (purpose_ == SignalPurpose::Inputs) choices_column_ = column;
        },
        [](const InformationalHeading&) {},
        [&](const UnknownHeading&) {
          if (cell.text.empty() || ++unknown_columns_ > max_warnings) return;
          recorded_.warnings.push_back({.span = cell.span,
                                        .message = fmt::format("the model has no variable '{}'", cell.text),
                                        .hint = headings_.suggest(cell.text),
                                        .notes = {"the column is ignored"},
                                        .severity = "warning"});
        });
  }

  void require_variables() const {
    if (!variables_.empty() || choices_column_) return;
    const auto misspelling =
        std::ranges::find_if(recorded_.warnings, [](const auto& w) { return !w.hint.empty(); });
    if (misspelling != recorded_.warnings.end())
      reject(misspelling->span, misspelling->message, misspelling->hint);
    reject(sheet_.header().front().span.through(sheet_.header().back().span),
           fmt::format("no column is headed by {} of the model",
                       purpose_ == SignalPurpose::Inputs ? "an input" : "a variable"),
           "a header names them, between commas, semicolons or tabs");
  }

  void choose_time_column() {
    if (time_column_ && !model_.tick()) {
      if (!step_column_) {
        reject(sheet_.header()[*time_column_].span,
               "this model has no tick, so a time does not say which step", "give a column 'step'");
      }
      time_column_.reset();
    }
    if (time_column_ || step_column_ || recorded_.warnings.empty()) return;
    recorded_.warnings.front().notes.emplace_back(
        "no column is headed 'time' or 'step', so rows are steps 1, 2, ...");
  }

  /// Data loggers put a row of units below the names. Such a row is recognised by its unit of time.
  bool read_units(const CsvRecord& row) {
    if (!time_column_ || *time_column_ >= row.size() || row[*time_column_].text.empty()) return false;
    const ColumnHeading heading = headings_.read("time " + row[*time_column_].text);
    const auto* time = std::get_if<TimeHeading>(&heading);
    if (time == nullptr || !time->seconds) return false;
    seconds_per_unit_ = *time->seconds;
    return true;
  }

  void read_row(const CsvRecord& row) {
    if (std::exchange(may_have_units_row_, false) && read_units(row)) return;
    errors_.attempt([&] { step_ = step_of(row); });
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::optional<ir::VarId> id = variable_by_column_[column];
      if (id && !row[column].text.empty()) errors_.attempt([&] { add_sample(*id, row[column]); });
      if (column == choices_column_)
        errors_.attempt([&] {
          recorded_.choices[static_cast<std::uint32_t>(std::ceil(step_))] =
              read_choices(row[column].text, row[column].span);
        });
    }
  }

  double step_of(const CsvRecord& row) const {
    if (!time_column_ && !step_column_) return step_ + 1;
    const std::size_t column = time_column_ ? *time_column_ : *step_column_;
    const std::string_view what = time_column_ ? "time" : "step";
    if (column >= row.size() || row[column].text.empty())
      reject(row.front().span.through(row.back().span), fmt::format("this row has no {}", what));
    const CsvCell& cell = row[column];
    const std::optional<double> number = sheet_.parse_number(cell);
    if (!number || *number < 0 || (!time_column_ && *number != std::floor(*number))) {
      reject(cell.span, fmt::format("a {} is a {} from 0 up, not '{}'", what,
                                    time_column_ ? "number" : "whole number", cell.text));
    }
    double step = time_column_ ? model_.tick()->periods_in(*number * seconds_per_unit_) : *number;
    if (std::abs(step - std::round(step)) < tick_tolerance) step = std::round(step);
    if (step < step_) reject(cell.span, fmt::format("the {} goes back here", what), "sort the rows by it");
    if (step > step_limit_) {
      reject(cell.span, fmt::format("this is past the limit of {} steps", step_limit_),
             fmt::format("a run starts at {} 0, and {} allows a longer one", what, Option::MaxSteps));
    }
    return step;
  }

  void add_sample(ir::VarId id, const CsvCell& cell) {
    const ir::Value value = read_value(sheet_, cell, model_[id]);
    if (purpose_ == SignalPurpose::Inputs) require_in_range(value, cell, model_[id]);
    recorded_.samples.push_back({step_, value, id, static_cast<std::uint32_t>(cell.span.begin),
                                 static_cast<std::uint32_t>(cell.span.end)});
  }

  void warn_of_empty_columns() {
    std::vector<bool> has_values(model_.variables.size());
    for (const SignalSample& sample : recorded_.samples) has_values[index(sample.variable)] = true;
    for (std::size_t column = 0; column < variable_by_column_.size(); ++column) {
      const std::optional<ir::VarId> id = variable_by_column_[column];
      if (!id || has_values[index(*id)] || recorded_.warnings.size() > max_warnings) continue;
      recorded_.warnings.push_back({.span = sheet_.header()[column].span,
                                    .message = "this column has no values",
                                    .severity = "warning"});
    }
  }

  const ir::Model& model_;
  SignalPurpose purpose_;
  std::uint32_t step_limit_;
  HeadingParser headings_;
  CsvSheet sheet_;
  RecordedSignals recorded_;
  Diagnostics errors_;

  std::set<ir::VarId> variables_;
  std::vector<std::optional<ir::VarId>> variable_by_column_;
  std::size_t unknown_columns_ = 0;
  std::optional<std::size_t> time_column_, step_column_, choices_column_;
  double seconds_per_unit_ = 1;
  bool may_have_units_row_ = false;
  double step_ = 0;  ///< The step of the last row read.
};

}  // namespace

RecordedSignals read_recorded_signals(const Span& file, const ir::Program& program, SignalPurpose purpose,
                                      std::uint32_t step_limit) {
  if (is_vcd_file(file)) return read_vcd_signals(file, program, purpose, step_limit);
  return CsvSignalReader(file, program, purpose, step_limit).read();
}

simulation::InputRecording as_recording(const RecordedSignals& inputs, const ir::Model& model) {
  simulation::InputRecording recording{.choices = inputs.choices, .last_step = inputs.last_step};
  std::set<ir::VarId> seen;
  for (const SignalSample& sample : inputs.samples) {
    if (seen.insert(sample.variable).second)
      recording.changes.push_back({0, sample.variable, model[sample.variable].initial});
  }
  for (const SignalSample& sample : inputs.samples)
    recording.changes.push_back(
        {static_cast<std::uint32_t>(std::ceil(sample.step)), sample.variable, sample.value});
  return recording;
}

}  // namespace assay::trace
