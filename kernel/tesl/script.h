#pragma once

#include <map>
#include <variant>
#include <vector>

#include "kernel/support/source.h"
#include "kernel/tesl/rational.h"

/// The syntax tree of a TESL (Tagged Events Specification Language) file: constraints on runs, and directives
/// such as `@step` that are executed in order. docs/reference/tesl.md describes the language, whose syntax is
/// that of Heron, another solver for TESL. prefix_solver.h gives an overview of the solver. A parsed file is
/// called a *script*, and has nothing to do with the IR's Script.
///
/// A *run* is a sequence of *instants*. A *clock* stands for an event or a time scale. At each instant a
/// clock *ticks* or is absent, and has a *tag*, which is a value on its own scale. A tag that measures time
/// is also called a *date*. A *scenario* gives some ticks and tags of one instant. A *policy*, such as `asap`
/// (as soon as possible), says which of the possible next instants the solver keeps.
namespace assay::tesl {

using ClockId = std::uint32_t;
using ClockIds = std::vector<ClockId>;

/// A clock of the type Unit is a plain event, without numeric tags.
enum class TagType : std::uint8_t { Unknown, Unit, Integer, Rational };

struct ClockInfo {
  std::string name;
  TagType type = TagType::Unknown;
  bool is_quantity = false;    ///< It is declared as a quantity, whose tags may decrease.
  bool is_time_scale = false;  ///< It is declared as a numeric clock, or time is measured on it.
  bool is_tagged = false;      ///< Some statement uses its tag as a number.
  /// The first mention of the clock. It is cleared once a declaration or a constraint names the clock.
  std::optional<Span> undeclared_mention;

  bool never_decreases() const { return is_time_scale && !is_quantity; }
};

/// An arithmetic expression over tags. `Previous` is `pre e`, the value of e one instant earlier.
/// `FollowedBy` is `[1, 2] -> e`, which has the listed values at the first instants, and the value of e from
/// then on.
struct TagExpression {
  enum class Kind : std::uint8_t {
    Number,
    Tag,
    Add,
    Subtract,
    Multiply,
    Divide,
    Previous,
    FollowedBy,
    Function
  };

  Kind kind;
  std::vector<TagExpression> operands;
  std::vector<Rational> numbers;  ///< The value of a Number, or the first values of a FollowedBy.
  ClockId clock = 0;
  std::string function;
  std::size_t size = 1;  ///< The number of nodes, with each `d x` expanded to `x - pre x`.
};

// The constraints.

/// States that a clock ticks, or that it does not.
struct TickLiteral {
  ClockId clock;
  bool ticks;
};
/// At least one literal holds at each instant. `implies`, `when` and `excludes` are parsed to this.
struct TickDisjunction {
  std::vector<TickLiteral> literals;
};
/// From the first tick of `killer` on, `victim` never ticks.
struct Kills {
  ClockId killer, victim;
};
/// The nth tick of `second` comes after the nth tick of `first`. They may coincide unless `is_strict`.
struct Precedes {
  ClockId first, second;
  bool is_strict;
};
/// Of the ticks of `source`, it skips `skipped` and passes `kept` on to `target`. Then it repeats for ever:
/// it skips `then_skipped` and passes `then_kept`.
struct TickFilter {
  ClockId source, target;
  std::uint64_t skipped, kept, then_skipped, then_kept;
};
/// After each tick of `source`, `target` ticks at tick number `count` of `counter`.
struct CountedDelay {
  ClockId source, counter, target;
  std::uint64_t count;
  bool is_immediate;
};
/// Between a tick of `start` and a tick of `end`, each tick of `source` makes `target` tick.
struct Sustained {
  ClockId source, start, end, target;
  bool is_immediate, is_weak;
};
/// `target` ticks each time that all the awaited clocks have ticked.
struct Await {
  ClockIds awaited;
  ClockId target;
};
/// `target` must tick at each of these dates of `measuring_clock`. A tick is *pending* until it happens.
struct Sporadic {
  ClockId target, measuring_clock;
  std::vector<Rational> dates;  ///< If this is empty, one tick is pending with no date.
};
/// After each tick of `source`, `target` must tick `delay` later on `measuring_clock`, unless `reset` ticks
/// first.
struct TimeDelay {
  ClockId source, measuring_clock, target;
  Rational delay;
  std::optional<ClockId> reset;
};
/// The equation `left` = `right`.
struct TagRelation {
  TagExpression left, right;
  std::optional<ClockId> condition;  ///< If set, the relation holds only where this clock ticks.
};
using TeslConstraint = std::variant<TickDisjunction, Kills, Precedes, TickFilter, CountedDelay, Sustained,
                                    Await, Sporadic, TimeDelay, TagRelation>;

/// The ticks and tags that are given for one instant.
struct InstantScenario {
  std::vector<TickLiteral> literals;
  std::vector<std::pair<ClockId, Rational>> tags;
  std::vector<std::pair<ClockId, ClockId>> equal_tags;
};

/// The policies of `@policy`. Result files store these by number, so their order must not change.
enum class TeslPolicy : std::uint8_t {
  Asap,
  MinimizeTicks,
  MaximizeReactiveness,
  MinimizeAbsence,
  MaximizeAbsence,
  MinimizeFloatingTicks,
  MinimizeUnsolvedAffine,
  NoEmptyInstants,
  SpeedupEventOcc,
  LexicographicPriority,
};

struct CtlFormula {
  enum class Kind : std::uint8_t { True, Ticks, Not, And, ExistsNext, ExistsUntil, ExistsAlways };

  Kind kind;
  std::vector<CtlFormula> operands;
  ClockId clock = 0;
  std::size_t size = 1;
};

// The directives.

struct TeslDirective {
  enum class Kind : std::uint8_t {
    MinStep,
    MaxStep,
    SetPolicy,
    DumpResults,
    Step,
    Run,
    StopWhen,
    Stutter,
    Exit,
    Help,
    Select,
    SelectByHash,
    DrivingClocks,
    Concretize,
    Print,
    Output,
  };

  Kind kind;
  std::optional<std::uint64_t> number;
  ClockIds clocks;
  std::string format, file;  ///< Only for `@output`.
};
struct ScenarioDirective {
  enum class When : std::uint8_t { At, Now, Next };

  When when;
  std::uint64_t instant;
  InstantScenario scenario;
};

struct TeslStatement {
  Span span;
  /// A declaration and `@uniq` are empty lists of constraints.
  std::variant<std::vector<TeslConstraint>, TeslDirective, ScenarioDirective, CtlFormula> body;

  bool has_constraints() const {
    const auto* constraints = std::get_if<std::vector<TeslConstraint>>(&body);
    return constraints != nullptr && !constraints->empty();
  }
  bool is_scenario() const { return std::holds_alternative<ScenarioDirective>(body); }
};

struct TeslScript {
  std::vector<ClockInfo> clocks;  ///< In the order of their first mention.
  std::map<std::string, ClockId, std::less<>> clock_by_name;
  std::vector<TeslStatement> statements;
};

inline constexpr std::size_t max_clocks = 10'000;

/// Appends the statements of `text` to the script. If there are errors, it throws an InputError with all of
/// them, and leaves the script unchanged.
void parse_into(TeslScript& script, const Span& text);

/// Throws InputError if a directive names a clock that no declaration or constraint names. Such a clock would
/// be unconstrained, so a typo could make formulas and scenarios true.
void require_known_clocks(const TeslScript& script);

/// For counting and monitoring, which skip directives. Returns, for each statement, the number of `@step`
/// directives before it. Throws InputError if a statement that depends on that number follows a `@run`, whose
/// length is only known after solving.
std::vector<std::uint64_t> step_counts_before_statements(const TeslScript& script);

}  // namespace assay::tesl
