#pragma once

#include "kernel/tesl/level_history.h"

/// Turns a path of the explored graph into a full run, with its ticks and all tags that can be computed. A
/// TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *date* is a tag that measures time. A path gives only a *cube* for
/// each instant, which says which clocks tick. The tags are found by solving the equations of all instants
/// together, for one variable per *group* of related clocks (tag_layout.h).
///
/// The *script* is the parsed TESL file, and the *model* is the compiled form of its constraints. A
/// *scenario* gives some ticks and tags of one instant. A *pending tick* is one that a constraint requires,
/// usually at a given time, and that has not happened yet. `@stutter` adds an instant to which no constraint
/// applies.
namespace assay::tesl {

/// A fourth value besides those of a Cube, used only in a TeslRun: the clock has been killed, so it can never
/// tick again.
inline constexpr char tick_killed = 3;

/// The first instants of one run (a prefix), with all that is known about them.
struct TeslRun {
  std::shared_ptr<const TeslModel> model;
  std::vector<std::string> instants;  ///< For each instant, one value per clock, as in a Cube.
  std::vector<std::optional<Rational>>
      group_values;                ///< By instant and group. Empty where it is not determined.
  std::vector<std::string> notes;  ///< Descriptions of unsolved equations and pending ticks.

  std::optional<Rational> tag(std::size_t instant, ClockId clock) const;
};

/// Keyed by instant. Instants are counted from 1, and include those of `@stutter`.
using ScenariosByInstant = std::map<std::uint64_t, InstantScenario>;

/// Replays the steps of a path, to compute its tags and to place its *retroactive* ticks: those that the
/// solver inserts at an earlier instant once they turn out to be needed.
class RunReconstructor {
 public:
  RunReconstructor(const TeslScript& script, std::shared_ptr<const TeslModel> model,
                   const ScenariosByInstant& scenarios)
      : script_(script), model_(std::move(model)), scenarios_(scenarios), generator_(model_) {}

  TeslRun reconstruct(const LevelHistory::Path& path);

 private:
  class TagEquations;

  void place_retroactive_ticks(const LevelHistory::Path& path, TeslRun& run) const;

  const TeslScript& script_;
  std::shared_ptr<const TeslModel> model_;
  const ScenariosByInstant& scenarios_;
  TeslSuccessorGenerator generator_;
};

}  // namespace assay::tesl
