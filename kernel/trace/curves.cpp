#include "kernel/trace/curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "kernel/base/match.h"
#include "kernel/trace/cell_value.h"
#include "kernel/trace/choices.h"
#include "kernel/trace/headings.h"
#include "kernel/trace/vcd_reader.h"

namespace assay::trace {
namespace {

/// The tolerance in ticks. A time that was accumulated or stored as a float is off by less than this.
constexpr double rounding_of_times = 1e-3;
/// A logger's file may have hundreds of channels that the model lacks.
constexpr std::size_t most_warnings = 10;

class CurveReader {
 public:
  CurveReader(const Span& file, const ir::Program& program, Purpose purpose, std::uint32_t step_limit)
      : model_(program.model),
        purpose_(purpose),
        step_limit_(step_limit),
        headings_(program),
        sheet_(file,
               [&](const std::string& text) {
                 return !std::holds_alternative<UnknownHeading>(headings_.read(text));
               }),
        curves_{.source = file.source},
        variable_by_column_(sheet_.header().size()) {}

  Curves read() && {
    for (std::size_t column = 0; column < sheet_.header().size(); ++column) read_heading(column);
    require_variables();
    choose_clock();
    if (unknown_columns_ > most_warnings)
      curves_.warnings.back().notes.push_back(
          fmt::format("so are {} more", unknown_columns_ - most_warnings));
    errors_.attempt([&] { sheet_.for_each_row([&](const Record& row) { read_row(row); }); });
    errors_.throw_if_any();
    if (curves_.samples.empty() && curves_.choices.empty())
      reject(sheet_.header().front().span, "there are no values below this header");
    warn_of_empty_columns();
    curves_.last_step = static_cast<std::uint32_t>(std::ceil(step_));
    return std::move(curves_);
  }

 private:
  void read_heading(std::size_t column) {
    const Cell& cell = sheet_.header()[column];
    const auto refuse_second = [&](bool has_one, std::string_view what) {
      if (has_one) reject(cell.span, fmt::format("this is a second column for {}", what));
    };
    match(
        headings_.read(cell.text),
        [&](ir::VarId id) {
          if (!serves(purpose_, model_, id)) return;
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
          if (purpose_ == Purpose::Inputs) choices_column_ = column;
        },
        [](const RemarkHeading&) {},
        [&](const UnknownHeading&) {
          if (cell.text.empty() || ++unknown_columns_ > most_warnings) return;
          curves_.warnings.push_back({.span = cell.span,
                                      .message = fmt::format("the model has no variable '{}'", cell.text),
                                      .hint = headings_.suggest(cell.text),
                                      .notes = {"the column is ignored"},
                                      .severity = "warning"});
        });
  }

  void require_variables() const {
    if (!variables_.empty() || choices_column_) return;
    const auto slip = std::ranges::find_if(curves_.warnings, [](const auto& w) { return !w.hint.empty(); });
    if (slip != curves_.warnings.end()) reject(slip->span, slip->message, slip->hint);
    reject(sheet_.header().front().span.through(sheet_.header().back().span),
           fmt::format("no column is headed by {} of the model",
                       purpose_ == Purpose::Inputs ? "an input" : "a variable"),
           "a header names them, between commas, semicolons or tabs");
  }

  void choose_clock() {
    if (time_column_ && !model_.script) {
      if (!step_column_) {
        reject(sheet_.header()[*time_column_].span,
               "this model has no tick, so a time does not say which step", "give a column 'step'");
      }
      time_column_.reset();
    }
    if (time_column_ || step_column_ || curves_.warnings.empty()) return;
    curves_.warnings.front().notes.emplace_back(
        "no column is headed 'time' or 'step', so rows are steps 1, 2, ...");
  }

  /// Data loggers put a row of units below the names. Such a row is recognised by its unit of time.
  bool read_units(const Record& row) {
    if (!time_column_ || *time_column_ >= row.size() || row[*time_column_].text.empty()) return false;
    const Heading heading = headings_.read("time " + row[*time_column_].text);
    const auto* time = std::get_if<TimeHeading>(&heading);
    if (time == nullptr || !time->seconds) return false;
    seconds_per_unit_ = *time->seconds;
    return true;
  }

  void read_row(const Record& row) {
    if (std::exchange(may_have_units_row_, false) && read_units(row)) return;
    errors_.attempt([&] { step_ = step_of(row); });
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::optional<ir::VarId> id = variable_by_column_[column];
      if (id && !row[column].text.empty()) errors_.attempt([&] { add_sample(*id, row[column]); });
      if (column == choices_column_)
        errors_.attempt([&] {
          curves_.choices[static_cast<std::uint32_t>(std::ceil(step_))] =
              read_choices(row[column].text, row[column].span);
        });
    }
  }

  double step_of(const Record& row) const {
    if (!time_column_ && !step_column_) return step_ + 1;
    const std::size_t column = time_column_ ? *time_column_ : *step_column_;
    const std::string_view what = time_column_ ? "time" : "step";
    if (column >= row.size() || row[column].text.empty())
      reject(row.front().span.through(row.back().span), fmt::format("this row has no {}", what));
    const Cell& cell = row[column];
    const std::optional<double> number = sheet_.number_in(cell);
    if (!number || *number < 0 || (!time_column_ && *number != std::floor(*number))) {
      reject(cell.span, fmt::format("a {} is a {} from 0 up, not '{}'", what,
                                    time_column_ ? "number" : "whole number", cell.text));
    }
    double step = time_column_ ? model_.script->tick.count_in(*number * seconds_per_unit_) : *number;
    if (std::abs(step - std::round(step)) < rounding_of_times) step = std::round(step);
    if (step < step_) reject(cell.span, fmt::format("the {} goes back here", what), "sort the rows by it");
    if (step > step_limit_) {
      reject(cell.span, fmt::format("this is past the limit of {} steps", step_limit_),
             fmt::format("a run starts at {} 0, and --max-steps allows a longer one", what));
    }
    return step;
  }

  void add_sample(ir::VarId id, const Cell& cell) {
    const ir::Value value = read_value(sheet_, cell, model_[id]);
    if (purpose_ == Purpose::Inputs) require_fit(value, cell, model_[id]);
    curves_.samples.push_back({step_, value, id, static_cast<std::uint32_t>(cell.span.begin),
                               static_cast<std::uint32_t>(cell.span.end)});
  }

  void warn_of_empty_columns() {
    std::vector<bool> has_values(model_.variables.size());
    for (const Sample& sample : curves_.samples) has_values[index(sample.variable)] = true;
    for (std::size_t column = 0; column < variable_by_column_.size(); ++column) {
      const std::optional<ir::VarId> id = variable_by_column_[column];
      if (!id || has_values[index(*id)] || curves_.warnings.size() > most_warnings) continue;
      curves_.warnings.push_back({.span = sheet_.header()[column].span,
                                  .message = "this column has no values",
                                  .severity = "warning"});
    }
  }

  const ir::Model& model_;
  Purpose purpose_;
  std::uint32_t step_limit_;
  Headings headings_;
  Sheet sheet_;
  Curves curves_;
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

Curves read_curves(const Span& file, const ir::Program& program, Purpose purpose, std::uint32_t step_limit) {
  if (is_dump(file)) return read_dump(file, program, purpose, step_limit);
  return CurveReader(file, program, purpose, step_limit).read();
}

sim::Recording as_recording(const Curves& inputs, const ir::Model& model) {
  sim::Recording recording{.choices = inputs.choices, .last_step = inputs.last_step};
  std::set<ir::VarId> seen;
  for (const Sample& sample : inputs.samples) {
    if (seen.insert(sample.variable).second)
      recording.changes.push_back({0, sample.variable, model[sample.variable].initial});
  }
  for (const Sample& sample : inputs.samples)
    recording.changes.push_back(
        {static_cast<std::uint32_t>(std::ceil(sample.step)), sample.variable, sample.value});
  return recording;
}

}  // namespace assay::trace
