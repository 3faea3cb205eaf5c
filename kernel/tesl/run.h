#pragma once

#include "kernel/tesl/history.h"

namespace assay::tesl {

/// What a shown run says of a clock, besides what a cube can.
inline constexpr char is_dead = 3;

/// One prefix in full.
struct Run {
  std::shared_ptr<const Model> model;
  std::vector<std::string> instants;  ///< A value for each clock.
  std::vector<std::optional<Rational>>
      variables;                     ///< By instant and group, where the equalities settle them.
  std::vector<std::string> remarks;  ///< Its unsolved equations and owed ticks, in words.

  std::optional<Rational> tag(std::size_t instant, Clock clock) const;
};

/// By instant, counted from 1 and with stutters.
using Scenarios = std::map<std::uint64_t, Scenario>;

/// Makes the steps again, to find their tags and the places of ticks that were given in the past.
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
