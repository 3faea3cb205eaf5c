#pragma once

#include "kernel/argument/chances.h"

namespace assay::argument {

enum class Verdict : std::uint8_t { Unproven, Valid, Invalid };
std::string_view name_of(Verdict verdict);

struct Probability {
  std::string text;
  stats::Interval bounds{0, 1};
  std::uint64_t runs = 0;
};

/// A claim, or a case or condition that assay has made for one.
struct Node {
  std::string name;
  std::string by;
  std::optional<std::size_t> owner;  ///< The claim that it was made for.
  Verdict verdict = Verdict::Unproven;
  std::string reason;
  std::string story;  ///< Of a run that shows what is wrong.
  std::vector<std::size_t> children;
  std::vector<Probability> probabilities;
  std::uint64_t empty_cases = 0;
  // Of its own leaves, and those of what was made for it.
  std::uint64_t leaves = 0, states = 0;
  double seconds = 0;
};

struct Assessment {
  std::vector<Node> nodes;  ///< The claims first, by step.
  std::size_t root;
  std::vector<Support> rests_on;
  std::optional<double> confidence;              ///< If anything was sampled.
  std::optional<logic::Witness> counterexample;  ///< To the root, or the way to its fault.
  std::vector<std::string> errors;               ///< Rendered.
  bool is_over_budget = false;

  Verdict verdict() const { return nodes[root].verdict; }
};

/// The search for a run that meets the step's hypothesis and breaks an assertion.
verify::Conjecture refutation_of(const Step& step);

struct Standards {
  double confidence = 0.95;  ///< Of all samples together.
  double half_width = 0.01;
  std::uint64_t runs = 100'000'000;  ///< For each probability.
};

/// What the outcomes so far make of the argument. It orders from the docket whatever is needed next.
Assessment assess(const Plan& plan, const Standards& standards, verify::Docket& docket);

}  // namespace assay::argument
