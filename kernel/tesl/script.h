#pragma once

#include <map>
#include <variant>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/tesl/rational.h"

/// A TESL file as it was written: constraints on runs, and directives, which are carried out in order.
namespace assay::tesl {

using Clock = std::uint32_t;
using Clocks = std::vector<Clock>;

enum class TagType : std::uint8_t { Unknown, Unit, Integer, Rational };

struct ClockInfo {
  std::string name;
  TagType type = TagType::Unknown;
  bool is_quantity = false;  ///< Declared so.
  bool is_scale = false;     ///< Declared a clock with numbers for tags, or measuring a date.
  bool is_tagged = false;    ///< Something speaks of its tag.
  /// Where it is first named, for as long as only directives have named it.
  std::optional<Span> stray_mention;

  bool never_decreases() const { return is_scale && !is_quantity; }
};

struct Expression {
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
  std::vector<Expression> operands;
  std::vector<Rational> numbers;  ///< Its value, or those of its first instants.
  Clock clock = 0;
  std::string function;
  std::size_t size = 1;  ///< With each `d` written out.
};

// The constraints. docs/tesl.md says what each means.

struct Literal {
  Clock clock;
  bool ticks;
};
/// One of its literals holds at each instant. Implications, samplings and exclusions are these.
struct Disjunction {
  std::vector<Literal> literals;
};
struct Kills {
  Clock killer, victim;
};
struct Precedes {
  Clock first, second;
  bool is_strict;
};
struct Filter {
  Clock source, target;
  std::uint64_t skipped, kept, then_skipped, then_kept;
};
struct CountedDelay {
  Clock source, counter, target;
  std::uint64_t count;
  bool is_immediate;
};
struct Sustained {
  Clock source, start, end, target;
  bool is_immediate, is_weak;
};
struct Await {
  Clocks awaited;
  Clock target;
};
struct Sporadic {
  Clock target, measure;
  std::vector<Rational> dates;  ///< With none, one tick is owed at any time.
};
struct TimeDelay {
  Clock source, measure, target;
  Rational delay;
  std::optional<Clock> reset;
};
struct Relation {
  Expression left, right;
  std::optional<Clock> condition;  ///< It holds only where this ticks.
};
using Constraint = std::variant<Disjunction, Kills, Precedes, Filter, CountedDelay, Sustained, Await,
                                Sporadic, TimeDelay, Relation>;

/// What is given of one instant.
struct Scenario {
  std::vector<Literal> literals;
  std::vector<std::pair<Clock, Rational>> tags;
  std::vector<std::pair<Clock, Clock>> equal_tags;
};

/// Stored in files by number.
enum class Policy : std::uint8_t {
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
  Clock clock = 0;
  std::size_t size = 1;
};

// The directives.

struct Directive {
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
  Clocks clocks;
  std::string format, file;  ///< Of an output.
};
struct Observation {
  enum class When : std::uint8_t { At, Now, Next };

  When when;
  std::uint64_t instant;
  Scenario scenario;
};

struct Statement {
  Span span;
  /// A declaration, and `@uniq`, have no constraints.
  std::variant<std::vector<Constraint>, Directive, Observation, CtlFormula> body;

  bool constrains() const {
    const auto* constraints = std::get_if<std::vector<Constraint>>(&body);
    return constraints != nullptr && !constraints->empty();
  }
  bool observes() const { return std::holds_alternative<Observation>(body); }
};

struct Script {
  std::vector<ClockInfo> clocks;  ///< In the order in which they are first named.
  std::map<std::string, Clock, std::less<>> clock_by_name;
  std::vector<Statement> statements;
};

inline constexpr std::size_t max_clocks = 10'000;

/// Adds the statements of the text. Throws InputError, with all that is wrong in it, and then adds none.
void parse_into(Script& script, const Span& text);

/// Throws InputError if a directive names a clock that no declaration or constraint does. Such a clock would
/// be free to do anything, so a slip of the pen would make formulas and scenarios true.
void require_known_clocks(const Script& script);

/// For those who pass over directives: by statement, how many instants `@step` has made before it. Throws
/// InputError if that matters after a `@run`, whose length only solving tells.
std::vector<std::uint64_t> steps_before(const Script& script);

}  // namespace assay::tesl
