#include "kernel/simulation/trace/vcd_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <unordered_map>
#include <utility>

#include "kernel/simulation/trace/cell_value.h"
#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/simulation/trace/heading_parser.h"
#include "kernel/simulation/trace/vcd_variable.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"

namespace assay::trace {
namespace {

/// A simulator's dump may have thousands of signals that the model lacks.
constexpr std::size_t max_unknown_signals = 5;

double number_in(std::string_view text, const Span& where) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) reject(where, "this is not a number");
  return number;
}

/// The reader's state for one variable since its last value change.
struct VariableTrack {
  VcdVariable signals;
  Span cause;                         ///< The last change, or the first declaration if there is none.
  std::optional<std::size_t> sample;  ///< The index of the current sample. Empty while the value is unknown.
  double since = 0;
  Span since_cause = cause;
  bool was_known = false;
  bool has_warning = false;
  bool was_partly_known = false;
};

class VcdSignalReader {
 public:
  VcdSignalReader(const Span& file, const ir::Program& program, SignalPurpose purpose,
                  std::uint32_t step_limit)
      : rest_(file),
        model_(program.model),
        purpose_(purpose),
        step_limit_(step_limit),
        headings_(program),
        recorded_{.source = file.source} {}

  RecordedSignals read() && {
    const Span file_start{rest_.source, rest_.begin, rest_.begin};
    for (Span word = next_token(); !word.text().empty(); word = next_token()) {
      if (word.text().starts_with('$')) {
        read_command(word);
        continue;
      }
      end_definitions(file_start);
      if (word.text().starts_with('#')) {
        read_time(word);
      } else {
        read_value_change(word);
      }
    }
    end_definitions(file_start);
    end_dump();
    if (recorded_.samples.empty() && recorded_.choices.empty())
      reject(file_start, "this dump has no known value of any variable of the model");
    return std::move(recorded_);
  }

 private:
  Span next_token() {
    std::string_view text = rest_.text();
    const std::size_t length = take_word(text).size();
    rest_.begin = rest_.end - text.size();
    return {rest_.source, rest_.begin - length, rest_.begin};
  }

  void warn(const Span& span, std::string message, std::string hint = {}) {
    recorded_.warnings.push_back(
        {.span = span, .message = std::move(message), .hint = std::move(hint), .severity = "warning"});
  }

  void read_command(const Span& keyword) {
    const std::string command = lower_case(keyword.text());
    if (command == "$dumpoff") {
      for (auto& [id, track] : tracks_) {
        track.signals.set_unknown();
        note_change(id, keyword);
      }
    }
    // These keywords only enclose value changes.
    if (command == "$end" || command.starts_with("$dump")) return;
    std::vector<std::string> words;
    Span word = next_token();
    for (; lower_case(word.text()) != "$end"; word = next_token()) {
      if (word.text().empty()) reject(keyword, "this has no $end");
      words.emplace_back(word.text());
    }
    const Span whole_command = keyword.through(word);
    if ((command == "$var" || command == "$timescale") && is_past_definitions_)
      reject(whole_command, "this must come before the first time and the first value");
    if (command == "$scope" && !words.empty()) scopes_.push_back(words.back());
    if (command == "$upscope" && !scopes_.empty()) scopes_.pop_back();
    if (command == "$timescale") set_timescale(lower_case(fmt::format("{}", fmt::join(words, ""))), keyword);
    if (command == "$timezero" && words != std::vector<std::string>{"0"})
      reject(whole_command, "an offset of the times is not supported", "a run starts at time 0");
    if (command == "$var") declare(words, whole_command);
  }

  void set_timescale(const std::string& text, const Span& where) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::vector<std::string> units{"s", "ms", "us", "ns", "ps", "fs"};
    const auto unit = std::ranges::find(units, text.substr(digits));
    if (unit == units.end() || text.starts_with('0'))
      reject(where, "expected a timescale such as 1 ms or 100 ns");
    counts_per_second_ = std::pow(1000.0, unit - units.begin()) / number_in(text.substr(0, digits), where);
  }

  void declare(const std::vector<std::string>& words, const Span& where) {
    std::optional<syntax::VcdSignal> signal = syntax::read_vcd_declaration(words);
    if (!signal) reject(where, "a signal needs a kind, a size, a code and a name");
    // The outermost scope is the model itself.
    for (std::size_t i = scopes_.size(); i-- > 1;) signal->name.insert(0, scopes_[i] + ".");
    std::vector<ir::VarId>& variables = variables_by_code_[signal->code];
    const std::string indexed = signal->indexed_name();
    const bool is_element =
        indexed != signal->name && std::holds_alternative<ir::VarId>(headings_.read(indexed));
    const ColumnHeading heading = headings_.read(is_element ? indexed : signal->name);
    if (is_element) signal->select.reset();

    if (const auto* id = std::get_if<ir::VarId>(&heading)) {
      if (!is_relevant(purpose_, model_, *id)) return;
      if (std::ranges::count(variables, *id) == 0) variables.push_back(*id);
      tracks_.try_emplace(*id, VariableTrack{VcdVariable(model_[*id]), where})
          .first->second.signals.add_signal(*signal, where);
    } else if (const auto* ambiguous = std::get_if<AmbiguousHeading>(&heading)) {
      reject(where,
             fmt::format("'{}' could be '{}' or '{}'", signal->name, model_[ambiguous->one].name,
                         model_[ambiguous->another].name),
             "spell it as the model does");
    } else if (std::holds_alternative<ChoicesHeading>(heading)) {
      if (purpose_ == SignalPurpose::Inputs) choices_code_ = signal->code;
    } else if (!std::holds_alternative<InformationalHeading>(heading) &&
               ++unknown_signals_ <= max_unknown_signals) {
      warn(where, fmt::format("the model has no variable '{}', so this signal is ignored", indexed),
           headings_.suggest(indexed));
    }
  }

  void end_definitions(const Span& file_start) {
    if (std::exchange(is_past_definitions_, true)) return;
    if (tracks_.empty() && !choices_code_) {
      const auto misspelling =
          std::ranges::find_if(recorded_.warnings, [](const auto& w) { return !w.hint.empty(); });
      reject(misspelling != recorded_.warnings.end() ? misspelling->span : file_start,
             fmt::format("no signal of this dump is {} of the model",
                         purpose_ == SignalPurpose::Inputs ? "an input" : "a variable"),
             misspelling != recorded_.warnings.end() ? misspelling->hint : "");
    }
    if (unknown_signals_ > max_unknown_signals)
      recorded_.warnings.back().notes.push_back(
          fmt::format("so are {} more", unknown_signals_ - max_unknown_signals));
    for (auto& [id, track] : tracks_) track.signals.join_signals();
  }

  void read_time(const Span& word) {
    const double count = number_in(word.text().substr(1), word);
    if (count != 0 && !counts_per_second_)
      reject(word, "this time has no unit, since the dump has no $timescale",
             "begin the file with a line such as `$timescale 1 ms $end`");
    const double seconds = count / counts_per_second_.value_or(1);
    const double step = model_.tick().value_or(ir::Period{}).periods_in(seconds);
    if (std::isnan(step) || step < step_) reject(word, "the time goes back here");
    if (step > step_limit_)
      reject(word, fmt::format("this is past the limit of {} steps", step_limit_),
             fmt::format("{} allows a longer run", Option::MaxSteps));
    if (!model_.tick() && step != std::floor(step))
      reject(word, "this model has no tick, so a time must be a step, in whole seconds");
    if (step > step_) commit_changes();
    step_ = step;
  }

  void read_value_change(const Span& word) {
    const auto [kind, text, scalar_code] = syntax::read_vcd_value_change(word.text());
    if (scalar_code && !syntax::VcdSignal{}.extend_to_width(text))
      reject(word, "expected a time, a keyword or a change of a value");
    const std::string code(scalar_code ? *scalar_code : next_token().text());
    const auto variables = variables_by_code_.find(code);
    if (variables == variables_by_code_.end()) reject(word, fmt::format("no signal has the code '{}'", code));
    if (code == choices_code_)
      recorded_.choices[static_cast<std::uint32_t>(std::ceil(step_))] = read_choices(text, word);
    for (const ir::VarId id : variables->second) {
      tracks_.at(id).signals.change(code, kind, text, word);
      note_change(id, word);
    }
  }

  void note_change(ir::VarId id, const Span& cause) {
    tracks_.at(id).cause = cause;
    changed_.insert(id);
  }

  /// Only the net effect of all changes at one time counts, because the bits of a vector may arrive one by
  /// one.
  void commit_changes() {
    for (const ir::VarId id : std::exchange(changed_, {})) {
      VariableTrack& track = tracks_.at(id);
      const std::optional<ir::Value>& value = track.signals.value();
      end_hold(id, std::ceil(step_) - 1);
      track.sample.reset();
      track.since = step_;
      track.since_cause = track.cause;
      const std::uint64_t unknown_bits = track.signals.unknown_bits();
      if (!value || (unknown_bits != 0 && purpose_ == SignalPurpose::Inputs)) continue;
      if (unknown_bits != 0 && !std::exchange(track.was_partly_known, true))
        warn(track.cause, fmt::format("some bits of '{}' are unknown (x or z)", model_[id].name),
             "only the others are compared");
      if (purpose_ == SignalPurpose::Inputs)
        require_in_range(*value, {model_[id].format_value(*value), track.cause}, model_[id]);
      track.was_known = true;
      track.sample = recorded_.samples.size();
      recorded_.samples.push_back({step_, *value, id, static_cast<std::uint32_t>(track.cause.begin),
                                   static_cast<std::uint32_t>(track.cause.end), 0, unknown_bits});
    }
  }

  /// Records that the variable's current value, known or unknown, lasts until `last_step`.
  void end_hold(ir::VarId id, double last_step) {
    VariableTrack& track = tracks_.at(id);
    if (last_step < track.since) return;
    if (track.sample) {
      recorded_.samples[*track.sample].held_until = static_cast<std::uint32_t>(last_step);
      return;
    }
    const std::string unknown =
        fmt::format("'{}' is unknown (x or z) in step {:.0f}", model_[id].name, std::ceil(track.since));
    if (purpose_ == SignalPurpose::Inputs && track.was_known)
      reject(track.since_cause, unknown, "a run needs a value of each input in each step");
    if (!std::exchange(track.has_warning, true))
      warn(track.since_cause, unknown,
           purpose_ == SignalPurpose::Inputs ? "it is not set before its first known value"
                                             : "it is not compared while it is unknown");
  }

  void end_dump() {
    commit_changes();
    recorded_.last_step = static_cast<std::uint32_t>(std::ceil(step_));
    const double last_step = std::floor(step_);
    std::vector<SignalSample> closing;
    for (const auto& [id, track] : tracks_) {
      // A $dumpoff at the very end does not make any value unknown.
      if (!track.sample && track.was_known && track.since == step_) continue;
      if (!track.sample || purpose_ == SignalPurpose::Inputs || last_step <= track.since) {
        end_hold(id, last_step);
        continue;
      }
      // A separate sample for the last step reveals a run that ends earlier.
      end_hold(id, last_step - 1);
      SignalSample last = recorded_.samples[*track.sample];
      last.step = last_step;
      closing.push_back(last);
    }
    recorded_.samples.insert(std::ranges::upper_bound(recorded_.samples, last_step, {}, &SignalSample::step),
                             closing.begin(), closing.end());
  }

  Span rest_;
  const ir::Model& model_;
  SignalPurpose purpose_;
  std::uint32_t step_limit_;
  HeadingParser headings_;
  RecordedSignals recorded_;
  std::vector<std::string> scopes_;
  std::unordered_map<std::string, std::vector<ir::VarId>> variables_by_code_;
  std::map<ir::VarId, VariableTrack> tracks_;
  std::set<ir::VarId> changed_;  // The variables that changed at the current time.
  std::optional<std::string> choices_code_;
  std::size_t unknown_signals_ = 0;
  bool is_past_definitions_ = false;
  std::optional<double> counts_per_second_;
  double step_ = 0;
};

}  // namespace

bool is_vcd_file(const Span& file) {
  const std::string_view text = trimmed(file.text());
  return lower_case(file.source->name).ends_with(".vcd") ||
         std::ranges::any_of(std::array{"$version", "$date", "$timescale", "$comment", "$scope"},
                             [&](const char* keyword) { return text.starts_with(keyword); });
}

RecordedSignals read_vcd_signals(const Span& file, const ir::Program& program, SignalPurpose purpose,
                                 std::uint32_t step_limit) {
  return VcdSignalReader(file, program, purpose, step_limit).read();
}

}  // namespace assay::trace
