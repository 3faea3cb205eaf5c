#include "kernel/tesl/observation_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/vcd_signal.h"
#include "kernel/support/text.h"

namespace assay::tesl {
namespace {

constexpr std::size_t max_line_length = 1U << 20U;
constexpr std::size_t max_signal_width = 1000;

/// No name or value in a trace contains these, so they are dropped from both ends of a cell.
constexpr std::string_view cell_padding = " \t\"";

/// Reads lines one at a time from a stream that may be endless.
class TraceLineReader {
 public:
  TraceLineReader(std::istream& text, std::string name) : text_(*text.rdbuf()), name_(std::move(name)) {}

  const std::string& line() const { return line_; }
  std::uint64_t number() const { return number_; }

  bool advance() {
    line_.clear();
    int c = text_.sbumpc();
    if (std::exchange(follows_carriage_return_, false) && c == '\n') c = text_.sbumpc();
    if (c == EOF) return false;
    for (++number_; c != EOF && c != '\n' && c != '\r'; c = text_.sbumpc()) {
      if (line_.size() == max_line_length) reject_at({}, "this line is past the limit of 1 MiB");
      line_.push_back(static_cast<char>(c));
    }
    if (number_ == 1) reject_utf16(name_, line_);
    if (line_.find('\0') != std::string::npos) reject_at({}, "this is not text in UTF-8");
    follows_carriage_return_ = c == '\r';
    if (number_ == 1 && line_.starts_with("\xEF\xBB\xBF")) line_.erase(0, 3);
    return true;
  }

  [[noreturn]] void reject_at(std::string_view part, std::string message, std::string hint = {}) const {
    const std::string before(std::max<std::uint64_t>(number_, 1) - 1, '\n');
    const bool is_inside =
        !part.empty() && part.data() >= line_.data() && part.data() < line_.data() + line_.size();
    const std::size_t begin =
        before.size() + (is_inside ? static_cast<std::size_t>(part.data() - line_.data()) : 0);
    reject({std::make_shared<Source>(Source{name_, before + line_.substr(0, 10'000)}),
            std::min(begin, before.size() + 10'000),
            std::min(begin + (is_inside ? part.size() : 0), before.size() + 10'000)},
           std::move(message), std::move(hint));
  }

 private:
  std::streambuf& text_;
  std::string name_, line_;
  std::uint64_t number_ = 0;
  bool follows_carriage_return_ = false;
};

/// Returns the clock with this name, or else the only clock whose name differs from it just in letter case.
std::optional<ClockId> find_clock(std::string_view name, const TeslScript& script) {
  if (const auto found = script.clock_by_name.find(name); found != script.clock_by_name.end())
    return found->second;
  const auto matches_ignoring_case = [&](const auto& entry) {
    return entry.first.size() == name.size() && lower_case(entry.first) == lower_case(name);
  };
  if (std::ranges::count_if(script.clock_by_name, matches_ignoring_case) != 1) return std::nullopt;
  return std::ranges::find_if(script.clock_by_name, matches_ignoring_case)->second;
}

struct TraceColumn {
  std::optional<ClockId> clock;
  bool is_tag = false;
};

TraceColumn column_for(std::string_view heading, const TeslScript& script) {
  const std::size_t dot = heading.rfind('.');
  const std::string suffix = dot != std::string_view::npos ? lower_case(heading.substr(dot)) : "";
  const std::optional<ClockId> clock =
      find_clock(suffix == ".tick" || suffix == ".tag" ? heading.substr(0, dot) : heading, script);
  const bool is_tagged = clock && script.clocks[*clock].is_tagged;
  return suffix == ".tag" && !is_tagged ? TraceColumn{} : TraceColumn{clock, is_tagged && suffix != ".tick"};
}

class CsvObservationReader final : public ObservationReader {
 public:
  CsvObservationReader(TraceLineReader lines, const TeslScript& script) : lines_(std::move(lines)) {
    while (!read_header(script)) {
      if (!lines_.advance())
        lines_.reject_at({}, "no line is a header that names a clock of the specification");
    }
  }

  std::uint64_t line() const override { return lines_.number(); }

  bool read(InstantScenario& instant) override {
    do {
      if (!lines_.advance()) return false;
    } while (lines_.line().find_first_not_of(" \t") == std::string::npos &&
             lines_.line().find(separator_) == std::string::npos);
    instant.literals.clear();
    instant.tags.clear();
    split_cells();
    for (std::size_t i = 0; i < std::max(cells_.size(), columns_.size()); ++i) {
      const std::string_view cell = i < cells_.size() ? cells_[i] : std::string_view{};
      if (i >= columns_.size() && !cell.empty())
        lines_.reject_at(cell, "this cell has no heading",
                         separator_ == ',' ? "with decimal commas, part the cells by semicolons" : "");
      if (i >= columns_.size() || !columns_[i].clock || cell == "?") continue;
      if (!columns_[i].is_tag) instant.literals.push_back({*columns_[i].clock, parse_tick(cell)});
      if (columns_[i].is_tag && !cell.empty()) instant.tags.emplace_back(*columns_[i].clock, parse_tag(cell));
    }
    return true;
  }

 private:
  /// `syntax::for_each_record` does not suit a trace that is read as it arrives. It needs the whole text,
  /// lets a quoted cell span lines, and drops a record of empty cells, which here is an instant without
  /// ticks.
  void split_cells() {
    cells_.clear();
    const std::string_view line = lines_.line();
    bool is_quoted = false;
    for (std::size_t begin = 0, end = 0; end <= line.size(); ++end) {
      if (end == line.size() || (line[end] == separator_ && !is_quoted)) {
        cells_.push_back(trimmed(line.substr(begin, end - begin), cell_padding));
        begin = end + 1;
      } else if (line[end] == '"') {
        is_quoted = !is_quoted;
      }
    }
  }

  bool read_header(const TeslScript& script) {
    std::ptrdiff_t best_count = 0;
    char best = ',';
    for (const char separator : {'\t', ';', ','}) {
      separator_ = separator;
      split_cells();
      const auto known = std::ranges::count_if(
          cells_, [&](std::string_view cell) { return column_for(cell, script).clock.has_value(); });
      if (known > best_count) std::tie(best_count, best) = std::pair{known, separator};
    }
    separator_ = best;
    split_cells();
    for (const std::string_view cell : best_count > 0 ? cells_ : std::vector<std::string_view>{}) {
      const TraceColumn& column = columns_.emplace_back(column_for(cell, script));
      if (column.clock &&
          !(column.is_tag ? clocks_with_tags : clocks_with_ticks).insert(*column.clock).second)
        lines_.reject_at(cell, "this is a second column for that clock");
      if (!column.clock && !cell.empty()) unmatched_names.emplace_back(cell);
    }
    return best_count > 0;
  }

  bool parse_tick(std::string_view cell) const {
    static const std::map<std::string, bool, std::less<>> truths{
        {"1", true},    {"true", true}, {"yes", true}, {"x", true},      {"^", true},
        {"tick", true}, {"1.0", true},  {"0", false},  {"false", false}, {"no", false},
        {"", false},    {"-", false},   {"0.0", false}};
    if (cell == "1" || cell == "0") return cell == "1";
    const auto found = truths.find(lower_case(cell));
    if (found == truths.end())
      lines_.reject_at(cell, "a tick is 1 or true, an absence is 0, false or nothing, and ? is unknown");
    return found->second;
  }

  Rational parse_tag(std::string_view cell) const {
    std::string text(cell);
    if (separator_ != ',') std::ranges::replace(text, ',', '.');
    const std::optional<Rational> tag = Rational::parse(text);
    if (!tag)
      lines_.reject_at(cell, "this is not a number",
                       "write `?` for a tag that is unknown; this clock's ticks go in a column NAME.tick");
    return *tag;
  }

  TraceLineReader lines_;
  char separator_ = ',';
  std::vector<TraceColumn> columns_;
  std::vector<std::string_view> cells_;
};

/// A VCD file declares each signal as `$var KIND WIDTH CODE NAME $end`, where CODE is a short identifier.
/// After `$enddefinitions` come time stamps such as `#10`, each followed by the changes of values at that
/// time.
///
/// Each time stamp is an instant. A signal of the kind `event` ticks at the time stamps that list it, and
/// another signal of one bit ticks while it is 1. A real or a wider signal gives a tag.
class VcdObservationReader final : public ObservationReader {
 public:
  VcdObservationReader(TraceLineReader lines, const TeslScript& script)
      : lines_(std::move(lines)), rest_(lines_.line()) {
    for (std::string word; (word = next_word()) != "$enddefinitions";) {
      if (word.empty()) lines_.reject_at({}, "this dump has no $enddefinitions");
      if (word == "$comment") read_words_until_end();
      if (word == "$var") declare(read_words_until_end(), script);
    }
    if (signals_.empty()) lines_.reject_at({}, "no signal of this dump is a clock of the specification");
    read_changes();
  }

  std::uint64_t line() const override { return line_; }

  bool read(InstantScenario& instant) override {
    if (!has_time_) return false;
    line_ = lines_.number();
    read_changes();
    instant.literals.clear();
    instant.tags.clear();
    for (auto& [code, signal] : signals_) {
      if (signal.is_tag && signal.value) instant.tags.emplace_back(signal.clock, *signal.value);
      if (!signal.is_tag && signal.value)
        instant.literals.push_back({signal.clock, !signal.value->is_zero()});
      if (signal.is_event) signal.value = 0;
    }
    return true;
  }

 private:
  struct Signal {
    ClockId clock;
    bool is_tag, is_event;
    syntax::VcdSignal declared;
    /// Empty while the signal is unknown (x) or undriven (z).
    std::optional<Rational> value = is_event ? std::optional<Rational>(0) : std::nullopt;
  };

  std::vector<std::string> read_words_until_end() {
    std::vector<std::string> words;
    for (std::string word; !(word = next_word()).empty() && word != "$end";) words.push_back(word);
    return words;
  }

  void declare(const std::vector<std::string>& words, const TeslScript& script) {
    const std::optional<syntax::VcdSignal> signal = syntax::read_vcd_declaration(words);
    if (!signal) lines_.reject_at({}, "a signal needs a kind, a size, a code and a name");
    codes_.insert(signal->code);
    const std::optional<ClockId> clock = column_for(signal->name, script).clock;
    const bool is_event = signal->kind == "event";
    const bool is_tag = !is_event && (signal->is_real() || signal->width != 1);
    if (!clock || (is_tag && !script.clocks[*clock].is_tagged)) {
      unmatched_names.push_back(signal->indexed_name());
      return;
    }
    if (signal->select && std::min(signal->select->left, signal->select->right) != 0)
      lines_.reject_at({}, "this is only a part of a vector", "dump each clock as one signal");
    if (signal->width > max_signal_width)
      lines_.reject_at({}, fmt::format("this is past the limit of {} bits", max_signal_width));
    const auto is_duplicate = [&](const auto& other) {
      return other.first != signal->code && other.second.clock == *clock && other.second.is_tag == is_tag;
    };
    if (std::ranges::any_of(signals_, is_duplicate))
      lines_.reject_at({}, "this is a second signal for that clock");
    signals_.emplace(signal->code, Signal{*clock, is_tag, is_event, *signal});
    (is_tag ? clocks_with_tags : clocks_with_ticks).insert(*clock);
  }

  std::string next_word() {
    while ((word_ = take_word(rest_)).empty()) {
      if (!lines_.advance()) return {};
      rest_ = lines_.line();
    }
    return std::string(word_);
  }

  /// Reads value changes up to the next time stamp.
  void read_changes() {
    for (std::string word; !(word = next_word()).empty();) {
      if (word.front() == '#') {
        const std::optional<Rational> time = Rational::parse(word.substr(1));
        if (!time || time < time_) lines_.reject_at(word_, "this is not a time, or comes before the last");
        if (std::exchange(time_, time) == time) continue;
        has_time_ = true;
        return;
      }
      if (word == "$comment") {
        read_words_until_end();
      } else if (word == "$dumpoff") {
        for (auto& [code, signal] : signals_) signal.value.reset();
      } else if (word.front() != '$') {
        read_change(word);
      }
    }
    has_time_ = false;
  }

  void read_change(const std::string& word) {
    const auto [kind, text, scalar_code] = syntax::read_vcd_value_change(word);
    const std::string code = scalar_code ? std::string(*scalar_code) : next_word();
    if (!codes_.contains(code)) lines_.reject_at(word_, fmt::format("no signal has the code '{}'", code));
    for (auto [signal, end] = signals_.equal_range(code); signal != end; ++signal)
      signal->second.value = kind == 'r' ? parse_real(text) : parse_integer(text, signal->second.declared);
  }

  std::optional<Rational> parse_real(std::string_view text) const {
    std::optional<Rational> value = Rational::parse(text);
    if (!value && lower_case(text) != "nan") lines_.reject_at(word_, "this is not a value");
    return value;
  }

  std::optional<Rational> parse_integer(std::string_view text, const syntax::VcdSignal& signal) const {
    const std::optional<std::string> bits = signal.extend_to_width(text);
    if (!bits) lines_.reject_at(word_, fmt::format("this is not a value of {} bits", signal.width));
    return syntax::bits_to_number<Rational>(*bits, signal.is_signed());
  }

  TraceLineReader lines_;
  std::string_view rest_, word_;
  std::multimap<std::string, Signal> signals_;  // Keyed by VCD identifier code.
  std::set<std::string> codes_;                 // The codes of all signals, including unmatched ones.
  bool has_time_ = false;
  std::optional<Rational> time_;
  std::uint64_t line_ = 0;
};

}  // namespace

std::unique_ptr<ObservationReader> ObservationReader::open(std::istream& text, const std::string& name,
                                                           const TeslScript& script) {
  TraceLineReader lines(text, name);
  while (lines.advance() && trimmed(lines.line(), cell_padding).empty()) {
  }
  if (trimmed(lines.line(), cell_padding).starts_with('$'))
    return std::make_unique<VcdObservationReader>(std::move(lines), script);
  return std::make_unique<CsvObservationReader>(std::move(lines), script);
}

}  // namespace assay::tesl
