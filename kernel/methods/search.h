#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

/// Looks for a good scheduler by sampling. What it sees is biased by selection, so none of it is reported.
namespace assay::methods {

/// Tries schedulers at random to see how long their runs are, and draws as many candidates as can be
/// afforded.
Search sound(const Brief& brief, const Tuning& tuning, const Bench& bench);

/// Some runs under one scheduler. All candidates of a round get the same random streams.
struct Trial {
  SchedulerId scheduler;
  std::uint64_t first_run;
};

/// The trial that is so many after the next. It must be of this round.
Trial trial_ahead(const Search& search, std::uint64_t offset);

/// The rig must have the search's step cap. Needs nothing of its candidates.
void score(Rig& rig, const Dials& dials, const stats::Quantity& quantity, const Search& search,
           std::span<const Trial> trials, std::span<double> scores);

/// Takes the scores of the next trials. Returns the winner, once there is one.
std::optional<SchedulerId> absorb(Search& search, std::span<const double> scores);

}  // namespace assay::methods
