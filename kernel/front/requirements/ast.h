#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/logic/query.h"
#include "kernel/syntax/expression.h"

/// Requirement files as they were written. A name is the span that spells it.
namespace assay::requirements::ast {

using syntax::Expression;

struct Type {
  Span name;
  std::vector<Expression> dimensions;
};

struct Constant {
  Span name;
  Type type;
  std::optional<Expression> value;
};

struct Enum {
  Span name;
  std::vector<Span> enumerators;
};

/// `every 20 ms offset 5 ms`.
struct Schedule {
  std::optional<Expression> period;  ///< Without one, every tick.
  std::optional<Expression> offset;
};

struct Variable {
  enum class Kind : std::uint8_t { Var, Input, InPort, OutPort };

  Kind kind;
  Span name;
  Type type;
  std::vector<Expression> range;    ///< Both ends, or empty.
  std::optional<Expression> value;  ///< The initial one, or an input's distribution.
  bool is_free = false;             ///< Anything in its range: `any`, or an input with no distribution.
  Schedule schedule;                ///< On which an input is drawn.
};

struct Parameter {
  Span name;
  Type type;
};

struct Function {
  Span name;
  std::vector<Parameter> parameters;
  Type result;
  Expression body;
};

/// A label, or an instance's value for a constant.
struct Definition {
  Span name;
  Expression body;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Assign,    ///< name: the operator. expressions: the target and the value.
    Equation,  ///< expressions: the target and its derivative.
    Let,
    Group,
    If,   ///< A block for each condition, and one more if it ends in `else`.
    For,  ///< expressions: both ends.
    Call,
    Send,
    Assert,
  };

  Kind kind;
  Span span;
  Span name;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
};

struct Module {
  Span name;
  std::vector<Span> inputs, outputs;
  std::optional<Expression> precondition;
  Block body;
};

struct Task {
  Schedule schedule;
  Block body;
};

struct Flow {
  Span span;
  std::optional<Expression> substeps;
  Block equations;
};

struct Transition {
  Span span;
  std::optional<Expression> priority, weight;
  Span target;
  std::optional<Expression> condition;
  Block action;
};

struct Mode {
  Span name;
  bool is_initial = false;
  std::vector<Expression> guards;
  std::vector<Block> entries, exits;
  std::vector<Task> tasks;
  std::vector<Flow> flows;
  std::vector<Transition> transitions;
  std::vector<Mode> modes;
};

struct Instance {
  Span name, component;
  std::vector<Definition> arguments;
};

struct Connection {
  Span from, to;
};

/// The top level, which has no name, is one too.
struct Component {
  Span name;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Definition> labels;
  std::vector<Module> modules;
  std::vector<Mode> modes;
  std::vector<Instance> instances;
  std::vector<Connection> connections;
};

/// A requirement in words.
struct Sentence {
  enum class Scope : std::uint8_t { Everywhere, InMode, After, Before, Between };
  enum class Pattern : std::uint8_t {
    Always,
    Never,
    Eventually,
    Settles,
    Response,
    Precedence,
    Holds,
    Sequence
  };

  Scope scope = Scope::Everywhere;
  std::vector<Expression> limits;  ///< Of the scope: a mode's name, or conditions or times.
  Pattern pattern = Pattern::Always;
  std::vector<Expression> subjects;  ///< Conditions in the order written, or the names of modes.
  std::optional<Expression> within, lasting;
};

struct Measure {
  logic::Measure::Kind kind;
  std::optional<Expression> bound;
  Expression operand;
};

/// `E [ ... ]`, which simulation does not answer.
struct Judgement {
  Span head;
  Expression formula;
};

/// A line of a sequence chart: a message, or a condition.
struct Event {
  Span span;                        ///< Without its timing.
  Span from, to, port;              ///< Of a message.
  std::optional<Expression> value;  ///< What the message carries, or the condition.
  std::optional<Expression> lasting, after, within;
  Span timing;

  bool is_message() const { return port.source != nullptr; }
};

struct Scenario {
  std::vector<Event> events;
  std::size_t premises = 0;  ///< The events before `then`. With none, the chart only has to happen.
};

struct Property {
  std::optional<Span> name;
  Span span;
  std::variant<Expression, Sentence, Measure, Judgement, Scenario> body;
  logic::Quantifier quantifier = logic::Quantifier::Every;
  Optimum optimum = Optimum::None;
  bool is_long_run = false;  ///< The body is then a condition.
  Span relation;             ///< Of a threshold, as is the next.
  std::optional<Expression> bound;
};

/// All the files of a model, and those of its properties.
struct Specification {
  std::vector<Expression> ticks;
  std::vector<Enum> enums;
  std::vector<Component> components;
  Component top;
};

}  // namespace assay::requirements::ast
