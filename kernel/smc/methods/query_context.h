#pragma once

#include "kernel/logic/monitor.h"
#include "kernel/smc/methods/lightweight_scheduler.h"

/// One query with its model and options, and the steps that turn it into a program. It is the input of the
/// *pilots*, which are the trial runs that tune a method (see tuning.h).
namespace assay::methods {

/// One query and its model, as the front end has lowered them, with the user's options.
struct QueryContext {
  ir::Model model;
  logic::Query query;
  logic::Horizon horizon;
  Span span;
  std::optional<ir::ExprId> importance;
  simulation::RunRules rules;
  MethodOptions options;
  std::optional<double> half_width;  ///< The half-width that the user requests for the interval.
  bool is_relative = false;
  Optimum optimum = Optimum::None;
};

/// Resolves the model's nondeterministic choices, if it has any and the tuning says how. A Markov automaton
/// cannot be simulated without a scheduler, so it gets scheduler 0 by default. Only a numbered scheduler has
/// parameters.
std::optional<SchedulerParameters> apply_scheduler(ir::Model& model, const Tuning& tuning);

/// If the query is a long-run query, adds the variables that batch means need.
void add_batch_variables(ir::Model& model, logic::Query& query, const Tuning& tuning);

/// The query as a program with one monitor, for *plain* runs: ordinary Monte Carlo runs, without splitting or
/// biasing.
struct PlainProgram {
  ir::Program program;
  std::optional<SchedulerParameters> scheduler_parameters;
  logic::Query query;
};
PlainProgram make_plain_program(const QueryContext& context, const Tuning& tuning);

}  // namespace assay::methods
