#pragma once

#include "kernel/logic/monitor.h"
#include "kernel/methods/scheduler.h"

namespace assay::methods {

/// One question, as its reader has lowered it.
struct Brief {
  ir::Model model;
  logic::Query query;
  logic::Horizon horizon;
  Span span;
  std::optional<ir::ExprId> importance;
  sim::RunRules rules;
  Options options;
  std::optional<double> half_width;  ///< That the user aims at.
  bool is_relative = false;
};

/// Schedules the model if it has free choices and the tuning has a scheduler. A Markov automaton has no
/// meaning without one, so it gets the first.
std::optional<Dials> apply_scheduler(ir::Model& model, const Tuning& tuning);

/// If the query is about the long run, adds the variables that it needs.
void add_batches(ir::Model& model, logic::Query& query, const Tuning& tuning);

/// The question as a program of plain runs with one monitor.
struct PlainSetup {
  ir::Program program;
  std::optional<Dials> dials;
  logic::Query query;
};
PlainSetup set_up(const Brief& brief, const Tuning& tuning);

}  // namespace assay::methods
