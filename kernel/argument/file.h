#pragma once

#include <filesystem>

#include "kernel/logic/formula.h"
#include "kernel/verify/outcome.h"

/// Reads an argument file: claims, and the proof rules by which they follow from each other. The method is
/// that of Bourdil et al. (2016).
namespace assay::argument {

enum class Rule : std::uint8_t { Check, Smc, Fact, Split, Comp, Induction, Trace, Scope, Formalize };
std::string_view name_of(Rule rule);

/// A modelling requirement, and the names of the model elements that meet it.
struct Requirement {
  std::string text;
  std::vector<std::string> elements;
};

struct Claim {
  std::string name;
  Span where;
  Rule rule = Rule::Check;
  std::string justification;

  std::string system;  ///< An informal description of the system.
  /// A path relative to the current folder. Without a model, the formulas are informal text.
  std::string model;
  std::vector<std::string> parts;  ///< The other files of a model that is written in Word.
  std::optional<std::string> properties;
  std::vector<std::string> constants;
  Span model_span, constants_span;
  std::vector<Span> assumptions, restrictions, assertions, covers;

  std::vector<std::size_t> premises;  ///< Indices into ArgumentFile::claims.
  std::vector<Span> cases, over;
  Rule each = Rule::Check;
  std::optional<Span> invariant, round;
  std::optional<std::vector<Span>> observed;
  std::vector<Requirement> requirements;
  logic::Horizon horizon;
  verify::Engine engine = verify::Engine::Auto;
};

struct File {
  std::vector<Claim> claims;  ///< Each claim comes after its premises, so the root is the last.
  std::vector<Claim> strays;  ///< The root does not depend on these.
};

inline constexpr std::size_t max_claims = 10'000;

/// The given constants replace those at the top of the file. Throws InputError, with all errors in the file's
/// keys and premises.
File read_file(const Source& source, const std::vector<std::string>& constants);

}  // namespace assay::argument
