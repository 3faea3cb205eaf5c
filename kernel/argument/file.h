#pragma once

#include <filesystem>

#include "kernel/logic/formula.h"
#include "kernel/verify/outcome.h"

/// An argument as it was written: claims, and the rules by which they follow from each other. The method is
/// that of Bourdil et al. (2016).
namespace assay::argument {

enum class Rule : std::uint8_t { Check, Smc, Fact, Split, Comp, Induction, Trace, Scope, Formalize };
std::string_view name_of(Rule rule);

/// A modelling requirement, and the names in the model that meet it.
struct Requirement {
  std::string text;
  std::vector<std::string> elements;
};

struct Claim {
  std::string name;
  Span where;
  Rule rule = Rule::Check;
  std::string justification;

  std::string system;  ///< In words.
  std::string model;   ///< A path from the current folder. Without one, the formulas are words too.
  std::vector<std::string> parts;  ///< The other files of a model in Word.
  std::optional<std::string> properties;
  std::vector<std::string> constants;
  Span model_span, constants_span;
  std::vector<Span> assumptions, restrictions, assertions, covers;

  std::vector<std::size_t> premises;  ///< Places among the claims.
  std::vector<Span> cases, over;
  Rule each = Rule::Check;
  std::optional<Span> invariant, round;
  std::optional<std::vector<Span>> observed;
  std::vector<Requirement> requirements;
  logic::Horizon horizon;
  verify::Engine engine = verify::Engine::Auto;
};

struct File {
  std::vector<Claim> claims;  ///< Premises come before the claims that rest on them, so the root is the last.
  std::vector<Claim> strays;  ///< The root does not rest on them.
};

inline constexpr std::size_t max_claims = 10'000;

/// Given constants replace those at the top of the file. Throws InputError, with all that is wrong with its
/// keys and its premises.
File read_file(const Source& source, const std::vector<std::string>& constants);

}  // namespace assay::argument
