#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "kernel/support/spelling.h"
#include "kernel/tesl/term_parser.h"

// A recursive-descent parser for TESL statements, in the syntax of Heron, another solver for TESL. It
// implements `parse_into` of script.h, which also defines the syntax tree. docs/reference/tesl.md lists the
// statements.
//
// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
// may have a numeric value, its *tag*. A *date* is a tag that measures time. A *unit* clock has no numeric
// tags, and a *quantity* is a clock whose tags may decrease. A statement is a declaration, a constraint on
// runs, or a *directive*: a command to the solver, which begins with `@`. A *scenario* gives some ticks and
// tags of one instant. A *policy* says which of the possible next instants the solver keeps. The *script* is
// the parsed TESL file.
namespace assay::tesl {
namespace {

using Constraints = std::vector<TeslConstraint>;
using StatementBody = decltype(TeslStatement::body);

constexpr std::size_t max_awaited = 60;

class TeslParser : public TeslTermParser {
 public:
  using TeslTermParser::TeslTermParser;

  TeslStatement statement() {
    const Span first = next_span();
    begin_statement(next_is(Kind::Directive));
    StatementBody body = next_is(Kind::Directive) ? directive() : StatementBody(constraints());
    if (!is_at_end_of_statement()) reject_expected("the end of the statement");
    return {span_from(first), std::move(body)};
  }

 private:
  Constraints constraints() {
    if (accept_relation()) return {relation(std::nullopt)};
    if (accept("await")) {
      const Span first = next_span();
      ClockIds awaited = clocks();
      if (awaited.size() > max_awaited)
        reject(first, fmt::format("this awaits more than the limit of {} clocks", max_awaited));
      return {Await{std::move(awaited), target()}};
    }
    const std::string_view word = next_span().text();
    if (next_is_name() || !(word.ends_with("-clock") || word.ends_with("-quantity"))) {
      if (!next_is_name()) reject_expected("a statement");
      return constraints_on(clock());
    }
    take();
    const Span name = next_span();
    const ClockId declared = clock();
    // Heron also writes `U-clock` for `unit-clock`, and `Z-clock` for `int-clock`.
    const TagType type = word.find_first_of("uU") == 0 ? TagType::Unit : TagType::Rational;
    set_type(declared, word.find_first_of("iZ") == 0 ? TagType::Integer : type, name);
    (word.ends_with("-clock") ? info(declared).is_time_scale : info(declared).is_quantity) |=
        type != TagType::Unit;
    if (type != TagType::Unit) mark_tagged(declared, name);
    return next_is("sporadic") || next_is("periodic") ? constraints_on(declared) : Constraints{};
  }

  bool accept_relation() {
    if (accept("trel")) return true;
    if (!accept("tag") && !accept("time")) return false;
    expect("relation");
    return true;
  }

  TagRelation relation(std::optional<ClockId> condition) {
    TagExpression left = expression();
    expect("=");
    return {std::move(left), expression(), condition};
  }

  ClockId target() {
    expect("implies");
    return clock();
  }

  ClockId use_as_time_scale(ClockId measuring_clock, const TagLiteral& date) {
    if (date.type == TagType::Unit) reject(date.span, "this must be a number");
    set_type(measuring_clock, date.type, date.span);
    info(mark_tagged(measuring_clock, date.span)).is_time_scale = true;
    return measuring_clock;
  }

  Constraints constraints_on(ClockId source) {
    if (accept("sporadic")) return {sporadic(source)};
    if (accept("periodic")) {
      const TagLiteral period = tag();
      use_as_time_scale(source, period);
      const std::optional<TagLiteral> offset = accept("offset") ? std::optional(tag()) : std::nullopt;
      return {
          Sporadic{source, use_as_time_scale(source, offset.value_or(period)), {offset ? offset->value : 0}},
          TimeDelay{source, source, source, period.value}};
    }
    if (next_is("implies") || next_is("/\\")) return {implication(source)};
    if (accept("when")) {
      const bool is_negated = accept("not");
      const ClockId sampler = clock();
      return {TickDisjunction{{{source, false}, {sampler, is_negated}, {target(), true}}}};
    }
    if (accept("excludes")) return {TickDisjunction{{{source, false}, {clock(), false}}}};
    if (accept("kills")) return {Kills{source, clock()}};
    if (next_is("strictly") || next_is("weakly")) {
      const bool is_strict = take().text() == "strictly";
      expect("precedes");
      return {Precedes{source, clock(), is_strict}};
    }
    if (accept("time")) return {time_delay(source)};
    if (next_is("delayed") || next_is("immediately")) return {counted_delay(source)};
    if (next_is("filtered") || next_is("every")) return {filter(source)};
    if (accept("sustained")) return {sustained(source)};
    if (!accept("next")) {
      reject_expected("a constraint, such as 'implies' or 'sporadic'",
                      did_you_mean(next_span().text(),
                                   {"sporadic", "periodic", "implies", "when", "excludes", "kills",
                                    "strictly", "weakly", "delayed", "filtered", "every", "sustained"}));
    }
    expect("to");
    const ClockId start = clock();
    return {Sustained{source, start, source, target(), true, false}};
  }

  Sporadic sporadic(ClockId target_clock) {
    std::vector<TagLiteral> tags;
    while (next_is_tag() || (!tags.empty() && accept(","))) tags.push_back(tag());
    Sporadic result{target_clock, !tags.empty() && accept("on") ? clock() : target_clock};
    if (tags.size() == 1 && tags.front().type == TagType::Unit) {
      set_type(result.measuring_clock, TagType::Unit, tags.front().span);
      return result;
    }
    for (const TagLiteral& date : tags) {
      use_as_time_scale(result.measuring_clock, date);
      result.dates.push_back(date.value);
    }
    return result;
  }

  TeslConstraint implication(ClockId source) {
    TickDisjunction result{{{source, false}}};
    while (accept("/\\")) result.literals.push_back({clock(), false});
    expect("implies");
    if (result.literals.size() == 1 && accept_relation()) return relation(source);
    do {
      const bool ticks = !accept("not");
      result.literals.push_back({clock(), ticks});
    } while (accept("\\/"));
    return result;
  }

  TimeDelay time_delay(ClockId source) {
    expect("delayed");
    expect("by");
    const TagLiteral delay = tag();
    expect("on");
    const ClockId measuring_clock = use_as_time_scale(clock(), delay);
    std::optional<ClockId> reset;
    if (accept("with")) {
      expect("reset");
      expect("on");
      reset = clock();
    }
    return {source, measuring_clock, target(), delay.value, reset};
  }

  CountedDelay counted_delay(ClockId source) {
    const bool is_immediate = accept("immediately");
    expect("delayed");
    expect("by");
    const std::uint64_t ticks = count(1);
    expect("on");
    const ClockId counter = clock();
    return {source, counter, target(), ticks, is_immediate};
  }

  TickFilter filter(ClockId source) {
    TickFilter result{source};
    if (accept("every")) {
      result.kept = result.then_kept = 1;
      result.then_skipped = count(1) - 1;
      if (accept("starting")) {
        expect("at");
        result.skipped = count();
      }
    } else {
      take();
      expect("by");
      std::tie(result.skipped, result.kept) = two_counts();
      expect("(");
      std::tie(result.then_skipped, result.then_kept) = two_counts();
      expect(")");
      expect("*");
    }
    result.target = target();
    return result;
  }

  std::pair<std::uint64_t, std::uint64_t> two_counts() {
    const std::uint64_t first = count();
    expect(",");
    return {first, count()};
  }

  Sustained sustained(ClockId source) {
    const bool is_immediate = accept("immediately");
    expect("from");
    const ClockId start = clock();
    expect("to");
    const ClockId end = clock();
    const bool is_weak = accept("weakly");
    return {source, start, end, target(), is_immediate, is_weak};
  }

  StatementBody directive() {
    using enum TeslDirective::Kind;
    static const std::map<std::string_view, TeslDirective::Kind> kinds{{"@minstep", MinStep},
                                                                       {"@maxstep", MaxStep},
                                                                       {"@policy", SetPolicy},
                                                                       {"@dumpres", DumpResults},
                                                                       {"@step", Step},
                                                                       {"@run", Run},
                                                                       {"@stop", StopWhen},
                                                                       {"@stutter", Stutter},
                                                                       {"@exit", Exit},
                                                                       {"@help", Help},
                                                                       {"@select", Select},
                                                                       {"@driving-clock", DrivingClocks},
                                                                       {"@event-concretize", Concretize},
                                                                       {"@event-solve", Concretize},
                                                                       {"@print", Print},
                                                                       {"@output", Output}};
    if (accept("@scenario")) return scenario_directive();
    if (accept("@ctl")) return formula();
    if (accept("@uniq")) return Constraints{};  // Runs are always distinct, so this does nothing.
    const Span name = take();
    if (!kinds.contains(name.text())) {
      std::vector<std::string> known = keys_of(kinds);
      known.insert(known.end(), {"@scenario", "@ctl", "@uniq"});
      reject(name, fmt::format("there is no directive {}", name.text()), did_you_mean(name.text(), known));
    }
    TeslDirective result{kinds.at(name.text())};
    if (result.kind == MinStep || result.kind == MaxStep) result.number = count();
    if (result.kind == Concretize && next_is(Kind::Real)) result.number = count(1);
    if (result.kind == SetPolicy) result.number = policy();
    if (result.kind == StopWhen) expect("when");
    if (result.kind == Output)
      result.format = one_of({"vcd", "csv", "tikz", "tex", "pdf", "svg"}, "a format");
    if (result.kind == StopWhen || result.kind == DrivingClocks || (result.kind == Run && accept("until")) ||
        ((result.kind == Print || result.kind == Output) && accept("select")))
      result.clocks = clocks();
    if (result.kind == Output && accept("in")) {
      if (!next_is_name()) reject_expected("a name for the file", "it has no folder and no extension");
      result.file = take().text();
    }
    if (result.kind == Select && accept("#")) {
      result.number = count(1);
    } else if (result.kind == Select) {
      tag();
      result.kind = SelectByHash;
    }
    return result;
  }

  std::string one_of(const std::vector<std::string>& words, std::string_view what) {
    if (std::ranges::count(words, next_span().text()) > 0) return std::string(take().text());
    const std::string near = did_you_mean(next_span().text(), words);
    reject_expected(what, near.empty() ? fmt::format("there are {}", fmt::join(words, ", ")) : near);
  }

  std::uint64_t policy() {
    const std::vector<std::string> names{"asap",
                                         "minimize_ticks",
                                         "maximize_reactiveness",
                                         "minimize_absence",
                                         "maximize_absence",
                                         "minimize_floating_ticks",
                                         "minimize_unsolved_affine",
                                         "no_empty_instants",
                                         "speedup_event_occ",
                                         "lexicographic_priority"};
    return static_cast<std::uint64_t>(std::ranges::find(names, one_of(names, "a policy")) - names.begin());
  }

  ScenarioDirective scenario_directive() {
    const bool is_strict = accept("strict");
    ScenarioDirective result{ScenarioDirective::When::At};
    if (next_is("now") || next_is("next")) {
      result.when = take().text() == "now" ? ScenarioDirective::When::Now : ScenarioDirective::When::Next;
    } else {
      result.instant = count(1);
    }
    InstantScenario& scenario = result.scenario;
    while (!is_at_end_of_statement()) {
      const bool has_tag = accept("(");
      const Span name = next_span();
      const ClockId ticking = clock();
      scenario.literals.push_back({ticking, true});
      if (has_tag) given_tag(ticking, name, scenario);
      accept(",");
    }
    const std::size_t ticks = scenario.literals.size();
    for (ClockId other = 0; is_strict && other < clock_count(); ++other) {
      if (std::ranges::count(std::span(scenario.literals).first(ticks), other, &TickLiteral::clock) == 0)
        scenario.literals.push_back({other, false});
    }
    return result;
  }

  void given_tag(ClockId ticking, const Span& name, InstantScenario& scenario) {
    expect("->");
    const Span value = next_span();
    if (!next_is_tag()) {
      const ClockId other = mark_tagged(clock(), value);
      scenario.equal_tags.emplace_back(mark_tagged(ticking, name), other);
    } else if (const TagLiteral given = tag(); given.type == TagType::Unit) {
      set_type(ticking, TagType::Unit, value);
    } else {
      scenario.tags.emplace_back(mark_tagged(ticking, name), given.value);
    }
    expect(")");
  }
};

}  // namespace

void parse_into(TeslScript& script, const Span& text) {
  TeslScript draft{script.clocks, script.clock_by_name};
  TeslParser parser(draft, text);
  Diagnostics errors;
  while (!parser.at_end()) {
    const Span first = parser.next_span();
    if (!errors.attempt([&] { draft.statements.push_back(parser.statement()); }))
      parser.skip_statement(first);
  }
  errors.throw_if_any();
  script.clocks = std::move(draft.clocks);
  script.clock_by_name = std::move(draft.clock_by_name);
  std::ranges::move(draft.statements, std::back_inserter(script.statements));
}

}  // namespace assay::tesl
