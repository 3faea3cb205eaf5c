#pragma once

#include "kernel/tesl/history.h"

/// Turns a path of the explored graph into a full run, with its ticks and all tags that can be computed.
namespace assay::tesl {

/// A fourth value besides those of a Cube, used only in a TeslRun: the clock has been killed.
inline constexpr char is_dead = 3;

/// One prefix, with all that is known about it.
struct Run {
  std::shared_ptr<const Model> model;
  std::vector<std::string> instants;  ///< For each instant, one value per clock, as in a Cube.
  std::vector<std::optional<Rational>>
      variables;                     ///< By instant and group. Empty where it is not determined.
  std::vector<std::string> remarks;  ///< Descriptions of unsolved equations and pending ticks.

  std::optional<Rational> tag(std::size_t instant, Clock clock) const;
};

/// Keyed by instant. Instants are counted from 1, and include those of `@stutter`.
using Scenarios = std::map<std::uint64_t, Scenario>;

/// Replays the steps of a path, to compute its tags and to place its retroactive ticks.
class RunMaker {
 public:
  RunMaker(const Script& script, std::shared_ptr<const Model> model, const Scenarios& scenarios)
      : script_(script), model_(std::move(model)), scenarios_(scenarios), stepper_(model_) {}

  Run make(const History::Path& path);

 private:
  class Tags;

  void place_loans(const History::Path& path, Run& run) const;

  const Script& script_;
  std::shared_ptr<const Model> model_;
  const Scenarios& scenarios_;
  Stepper stepper_;
};

}  // namespace assay::tesl
