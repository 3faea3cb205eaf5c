#pragma once

#include "kernel/logic/monitor.h"
#include "kernel/methods/scheduler.h"

/// The input of the pilots (one query with its model and options), and the steps that turn it into a program.
namespace assay::methods {

/// One query and its model, as the front end has lowered them, with the user's options.
struct Brief {
  ir::Model model;
  logic::Query query;
  logic::Horizon horizon;
  Span span;
  std::optional<ir::ExprId> importance;
  sim::RunRules rules;
  Options options;
  std::optional<double> half_width;  ///< The half-width that the user requests for the interval.
  bool is_relative = false;
};

/// Resolves the model's nondeterministic choices, if it has any and the tuning has a scheduler. A Markov
/// automaton cannot be simulated without a scheduler, so it gets scheduler 0 by default.
std::optional<Dials> apply_scheduler(ir::Model& model, const Tuning& tuning);

/// If the query is a long-run query, adds the variables that batch means need.
void add_batches(ir::Model& model, logic::Query& query, const Tuning& tuning);

/// The query as a program for plain Monte Carlo runs, with one monitor.
struct PlainSetup {
  ir::Program program;
  std::optional<Dials> dials;
  logic::Query query;
};
PlainSetup set_up(const Brief& brief, const Tuning& tuning);

}  // namespace assay::methods
