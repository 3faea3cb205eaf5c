#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "kernel/base/spelling.h"
#include "kernel/tesl/term_parser.h"

// A recursive-descent parser for TESL statements, in the syntax of the Heron solver.
namespace assay::tesl {
namespace {

using Constraints = std::vector<Constraint>;
using Body = decltype(Statement::body);

constexpr std::size_t most_awaited = 60;

class Parser : public TermParser {
 public:
  using TermParser::TermParser;

  Statement statement() {
    const Span first = here();
    begin_statement(sees(Kind::Directive));
    Body body = sees(Kind::Directive) ? directive() : Body(constraints());
    if (!is_at_end_of_statement()) expected("the end of the statement");
    return {since(first), std::move(body)};
  }

 private:
  Constraints constraints() {
    if (accept_relation()) return {relation(std::nullopt)};
    if (accept("await")) {
      const Span first = here();
      Clocks awaited = clocks();
      if (awaited.size() > most_awaited)
        reject(first, fmt::format("this awaits more than the limit of {} clocks", most_awaited));
      return {Await{std::move(awaited), target()}};
    }
    const std::string_view word = here().text();
    if (sees_name() || !(word.ends_with("-clock") || word.ends_with("-quantity"))) {
      if (!sees_name()) expected("a statement");
      return about(clock());
    }
    take();
    const Span name = here();
    const Clock declared = clock();
    const TagType type = word.find_first_of("uU") == 0 ? TagType::Unit : TagType::Rational;
    give_type(declared, word.find_first_of("iZ") == 0 ? TagType::Integer : type, name);
    (word.ends_with("-clock") ? info(declared).is_scale : info(declared).is_quantity) |=
        type != TagType::Unit;
    if (type != TagType::Unit) tagged(declared, name);
    return sees("sporadic") || sees("periodic") ? about(declared) : Constraints{};
  }

  bool accept_relation() {
    if (accept("trel")) return true;
    if (!accept("tag") && !accept("time")) return false;
    expect("relation");
    return true;
  }

  Relation relation(std::optional<Clock> condition) {
    Expression left = expression();
    expect("=");
    return {std::move(left), expression(), condition};
  }

  Clock target() {
    expect("implies");
    return clock();
  }

  Clock measuring(Clock measure, const Tag& date) {
    if (date.type == TagType::Unit) reject(date.span, "this must be a number");
    give_type(measure, date.type, date.span);
    info(tagged(measure, date.span)).is_scale = true;
    return measure;
  }

  Constraints about(Clock source) {
    if (accept("sporadic")) return {sporadic(source)};
    if (accept("periodic")) {
      const Tag period = tag();
      measuring(source, period);
      const std::optional<Tag> offset = accept("offset") ? std::optional(tag()) : std::nullopt;
      return {Sporadic{source, measuring(source, offset.value_or(period)), {offset ? offset->value : 0}},
              TimeDelay{source, source, source, period.value}};
    }
    if (sees("implies") || sees("/\\")) return {implication(source)};
    if (accept("when")) {
      const bool is_negated = accept("not");
      const Clock sampler = clock();
      return {Disjunction{{{source, false}, {sampler, is_negated}, {target(), true}}}};
    }
    if (accept("excludes")) return {Disjunction{{{source, false}, {clock(), false}}}};
    if (accept("kills")) return {Kills{source, clock()}};
    if (sees("strictly") || sees("weakly")) {
      const bool is_strict = take().text() == "strictly";
      expect("precedes");
      return {Precedes{source, clock(), is_strict}};
    }
    if (accept("time")) return {time_delay(source)};
    if (sees("delayed") || sees("immediately")) return {counted_delay(source)};
    if (sees("filtered") || sees("every")) return {filter(source)};
    if (accept("sustained")) return {sustained(source)};
    if (!accept("next")) {
      expected(
          "a constraint, such as 'implies' or 'sporadic'",
          did_you_mean(here().text(), {"sporadic", "periodic", "implies", "when", "excludes", "kills",
                                       "strictly", "weakly", "delayed", "filtered", "every", "sustained"}));
    }
    expect("to");
    const Clock start = clock();
    return {Sustained{source, start, source, target(), true, false}};
  }

  Sporadic sporadic(Clock owing) {
    std::vector<Tag> tags;
    while (sees_tag() || (!tags.empty() && accept(","))) tags.push_back(tag());
    Sporadic made{owing, !tags.empty() && accept("on") ? clock() : owing};
    if (tags.size() == 1 && tags.front().type == TagType::Unit) {
      give_type(made.measure, TagType::Unit, tags.front().span);
      return made;
    }
    for (const Tag& date : tags) {
      measuring(made.measure, date);
      made.dates.push_back(date.value);
    }
    return made;
  }

  Constraint implication(Clock source) {
    Disjunction made{{{source, false}}};
    while (accept("/\\")) made.literals.push_back({clock(), false});
    expect("implies");
    if (made.literals.size() == 1 && accept_relation()) return relation(source);
    do {
      const bool ticks = !accept("not");
      made.literals.push_back({clock(), ticks});
    } while (accept("\\/"));
    return made;
  }

  TimeDelay time_delay(Clock source) {
    expect("delayed");
    expect("by");
    const Tag delay = tag();
    expect("on");
    const Clock measure = measuring(clock(), delay);
    std::optional<Clock> reset;
    if (accept("with")) {
      expect("reset");
      expect("on");
      reset = clock();
    }
    return {source, measure, target(), delay.value, reset};
  }

  CountedDelay counted_delay(Clock source) {
    const bool is_immediate = accept("immediately");
    expect("delayed");
    expect("by");
    const std::uint64_t ticks = count(1);
    expect("on");
    const Clock counter = clock();
    return {source, counter, target(), ticks, is_immediate};
  }

  Filter filter(Clock source) {
    Filter made{source};
    if (accept("every")) {
      made.kept = made.then_kept = 1;
      made.then_skipped = count(1) - 1;
      if (accept("starting")) {
        expect("at");
        made.skipped = count();
      }
    } else {
      take();
      expect("by");
      std::tie(made.skipped, made.kept) = two_counts();
      expect("(");
      std::tie(made.then_skipped, made.then_kept) = two_counts();
      expect(")");
      expect("*");
    }
    made.target = target();
    return made;
  }

  std::pair<std::uint64_t, std::uint64_t> two_counts() {
    const std::uint64_t first = count();
    expect(",");
    return {first, count()};
  }

  Sustained sustained(Clock source) {
    const bool is_immediate = accept("immediately");
    expect("from");
    const Clock start = clock();
    expect("to");
    const Clock end = clock();
    const bool is_weak = accept("weakly");
    return {source, start, end, target(), is_immediate, is_weak};
  }

  Body directive() {
    using enum Directive::Kind;
    static const std::map<std::string_view, Directive::Kind> kinds{{"@minstep", MinStep},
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
    if (accept("@scenario")) return observation();
    if (accept("@ctl")) return formula();
    if (accept("@uniq")) return Constraints{};  // Runs are always distinct, so this does nothing.
    const Span name = take();
    if (!kinds.contains(name.text())) {
      std::vector<std::string> known = keys_of(kinds);
      known.insert(known.end(), {"@scenario", "@ctl", "@uniq"});
      reject(name, fmt::format("there is no directive {}", name.text()), did_you_mean(name.text(), known));
    }
    Directive made{kinds.at(name.text())};
    if (made.kind == MinStep || made.kind == MaxStep) made.number = count();
    if (made.kind == Concretize && sees(Kind::Number)) made.number = count(1);
    if (made.kind == SetPolicy) made.number = policy();
    if (made.kind == StopWhen) expect("when");
    if (made.kind == Output) made.format = one_of({"vcd", "csv", "tikz", "tex", "pdf", "svg"}, "a format");
    if (made.kind == StopWhen || made.kind == DrivingClocks || (made.kind == Run && accept("until")) ||
        ((made.kind == Print || made.kind == Output) && accept("select")))
      made.clocks = clocks();
    if (made.kind == Output && accept("in")) {
      if (!sees_name()) expected("a name for the file", "it has no folder and no extension");
      made.file = take().text();
    }
    if (made.kind == Select && accept("#")) {
      made.number = count(1);
    } else if (made.kind == Select) {
      tag();
      made.kind = SelectByHash;
    }
    return made;
  }

  std::string one_of(const std::vector<std::string>& words, std::string_view what) {
    if (std::ranges::count(words, here().text()) > 0) return std::string(take().text());
    const std::string near = did_you_mean(here().text(), words);
    expected(what, near.empty() ? fmt::format("there are {}", fmt::join(words, ", ")) : near);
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

  Observation observation() {
    const bool is_strict = accept("strict");
    Observation made{Observation::When::At};
    if (sees("now") || sees("next")) {
      made.when = take().text() == "now" ? Observation::When::Now : Observation::When::Next;
    } else {
      made.instant = count(1);
    }
    Scenario& scenario = made.scenario;
    while (!is_at_end_of_statement()) {
      const bool has_tag = accept("(");
      const Span name = here();
      const Clock ticking = clock();
      scenario.literals.push_back({ticking, true});
      if (has_tag) given_tag(ticking, name, scenario);
      accept(",");
    }
    const std::size_t ticks = scenario.literals.size();
    for (Clock other = 0; is_strict && other < clock_count(); ++other) {
      if (std::ranges::count(std::span(scenario.literals).first(ticks), other, &Literal::clock) == 0)
        scenario.literals.push_back({other, false});
    }
    return made;
  }

  void given_tag(Clock ticking, const Span& name, Scenario& scenario) {
    expect("->");
    const Span value = here();
    if (!sees_tag()) {
      const Clock other = tagged(clock(), value);
      scenario.equal_tags.emplace_back(tagged(ticking, name), other);
    } else if (const Tag given = tag(); given.type == TagType::Unit) {
      give_type(ticking, TagType::Unit, value);
    } else {
      scenario.tags.emplace_back(tagged(ticking, name), given.value);
    }
    expect(")");
  }
};

}  // namespace

void parse_into(Script& script, const Span& text) {
  Script draft{script.clocks, script.clock_by_name};
  Parser parser(draft, text);
  Diagnostics errors;
  while (!parser.sees(Tokens::Kind::End)) {
    const Span first = parser.here();
    if (!errors.attempt([&] { draft.statements.push_back(parser.statement()); }))
      parser.skip_statement(first);
  }
  errors.throw_if_any();
  script.clocks = std::move(draft.clocks);
  script.clock_by_name = std::move(draft.clock_by_name);
  std::ranges::move(draft.statements, std::back_inserter(script.statements));
}

}  // namespace assay::tesl
