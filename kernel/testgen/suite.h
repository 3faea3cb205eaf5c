#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Tests name their variables and spell their values, so that they outlast changes to the model.
namespace assay::testgen {

struct Setting {
  std::string name, value;

  bool operator==(const Setting&) const = default;
};
using Values = std::vector<Setting>;

struct Step {
  Values inputs;
  Values expected;  ///< In a sequence, each holds until a later step names its variable again.
  bool faults = false;
};

/// What each condition of a decision was. One that was not evaluated has no value.
using Vector = std::vector<std::optional<bool>>;

struct Case {
  /// Stored in files by number.
  enum class Kind : std::uint8_t {
    Call,      ///< Of one module, from the state that its one step gives.
    Tick,      ///< Of one instance, in the same way.
    Sequence,  ///< From the initial state, which its first step leads to.
  };

  Kind kind = Kind::Sequence;
  std::string subject;  ///< The module or the instance.
  std::vector<Step> steps;
  std::vector<std::string> covers;  ///< In words.
  Vector conditions;                ///< Of the decision that it was made for.
  bool outcome = false;
  std::string name;
};

/// What no test was made for.
struct Gap {
  std::string what, reason;
  bool is_proven = false;  ///< There can be none.
};

/// A run that has come as near as any to breaking an invariant.
struct Approach {
  std::string invariant;
  double margin = 0;  ///< 0 if it has broken it.
  std::uint32_t steps = 0;
};

/// A decision, for those who read its tests.
struct Heading {
  std::string module, mode;  ///< It is in one of them.
  std::string instance, kind, location, text;
  std::vector<std::string> conditions;
};

/// The work on one decision, or on the sequences.
struct Batch {
  Heading heading;
  std::vector<Case> tests, boundary_tests;
  std::vector<Gap> gaps;
  std::vector<Approach> approaches;
};

struct Suite {
  std::string component;  ///< If it is of just one.
  std::vector<Case> cases;
};

}  // namespace assay::testgen
