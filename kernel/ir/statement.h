#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/expression.h"

namespace assay::ir {

enum class ProcedureId : std::uint32_t {};
constexpr std::size_t index(ProcedureId id) { return static_cast<std::size_t>(id); }

struct Statement;
using Block = std::vector<Statement>;

struct Assignment {
  VarId variable;
  ExprId value;
  Span span;
};

struct ElementAssignment {
  Element target;
  ExprId value;
  Span span;
};

struct If {
  ExprId condition;
  Block then, otherwise;
  Span span;  ///< Without one, what the condition does wrong is blamed on the whole.
};

/// Whoever writes one must see to it that it ends. Its body draws nothing.
struct While {
  ExprId condition;
  Block body;
};

/// Fails unless the condition holds.
struct Check {
  ExprId condition;
  std::string complaint;  ///< Completed by the value of `culprit`.
  std::optional<ExprId> culprit;
  Span span;
};

enum class Distribution : std::uint8_t {
  Uniform,      ///< A real in (0, 1).
  Normal,       ///< With mean 0 and deviation 1.
  Exponential,  ///< With mean 1.
  Below,        ///< An int from 0 up to the parameter, which is positive and left out.
  Bernoulli,    ///< True with the parameter as its probability.
};

/// For procedures only.
struct Draw {
  VarId variable;
  Distribution distribution;
  std::optional<ExprId> parameter;  ///< It must have been checked, so that it cannot fail here.
  bool is_free =
      false;  ///< The model gives it no chances. Unless a scheduler decides, it is drawn all the same.
};

/// What each draw of a step yields, in the order in which they are made.
using Choices = std::vector<Value>;

/// For procedures only, and never in a cycle.
struct Call {
  ProcedureId procedure;
  /// With this Boolean, a failure ends only the call, and sets it. Otherwise it keeps its value. The
  /// procedure must write only Scratch variables, and after a failure their values are unspecified.
  std::optional<VarId> on_failure;
};

/// Gives a monitor's verdict on this run. The monitor does nothing after it.
struct Decide {
  ExprId satisfied;
};

enum class SiteId : std::uint32_t {};
constexpr std::size_t index(SiteId id) { return static_cast<std::size_t>(id); }

/// Does nothing, but tells whoever is watching that a run has come here. Not for compiled code.
struct Probe {
  SiteId site;
  std::vector<ExprId> watched;  ///< What is asked here may read only the variables that these read.
};

/// A run comes to a probe, and the condition holds there.
struct Sight {
  SiteId site;
  ExprId condition;
};

struct Statement {
  std::variant<Assignment, ElementAssignment, If, While, Check, Draw, Call, Decide, Probe> node;
};

Block operator+(Block first, const Block& second);

/// Visits the statements of the block and of those inside them. It does not follow calls.
void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit);

/// Those of the statement itself, and not of the blocks inside it.
std::vector<ExprId> expressions_of(const Statement& statement);

}  // namespace assay::ir
