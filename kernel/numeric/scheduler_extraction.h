#pragma once

#include "kernel/numeric/explored_model.h"

/// Turns the values of a minimum or maximum into a scheduler: a table that says which choice to make in each
/// state (see scheduler_table.h). The user may request one. Otherwise a small one is learned from a partial
/// exploration, so that sampling can try it if the engine gives up.
namespace assay::numeric {

/// Says why no table of states can attain the optimum that the question asks for, if that is so. Such a
/// question must not want a scheduler.
std::optional<std::string> obstacle_to_scheduler(const Question& question, const ir::Model& model);

/// If the question asks for it, stores in the solution a scheduler that attains the values, which are those
/// of the question in each explored state. The solution must still have its earlier bounds.
void record_scheduler(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                      Budget& budget, Solution& solution);

}  // namespace assay::numeric
