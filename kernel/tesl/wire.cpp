#include "kernel/tesl/wire.h"

namespace assay::tesl {
namespace {

template <class List>
void write_counts(Writer& out, const List& list) {
  write_list(out, list, [&](auto item) { out.count(static_cast<std::uint64_t>(item)); });
}

Clocks read_clocks(Reader& in) {
  return read_list(in, [&] { return in.index(); });
}

std::set<Clock> read_set(Reader& in) {
  const Clocks clocks = read_clocks(in);
  return {clocks.begin(), clocks.end()};
}

bool read_flag(Reader& in) { return in.count() != 0; }

}  // namespace

// The readers rely on braced initializers being evaluated from left to right.

void write(Writer& out, const Scenario& scenario) {
  write_list(out, scenario.literals, [&](Literal literal) { out.count(literal.clock).count(literal.ticks); });
  write_list(out, scenario.tags, [&](const auto& tag) { out.count(tag.first).number(tag.second); });
  write_list(out, scenario.equal_tags, [&](const auto& pair) { out.count(pair.first).count(pair.second); });
}

Scenario read_scenario(Reader& in) {
  return {read_list(in, [&] { return Literal{in.index(), read_flag(in)}; }),
          read_list(in, [&] { return std::pair{in.index(), in.number()}; }),
          read_list(in, [&] { return std::pair{in.index(), in.index()}; })};
}

void write(Writer& out, const Recipe& recipe) {
  write_list(out, recipe.constraints,
             [&](const Enactment& enactment) { out.count(enactment.statement).count(enactment.since); });
  write_counts(out, recipe.dated);
  write_counts(out, recipe.related);
}

Recipe read_recipe(Reader& in) {
  return {read_list(in, [&] { return Enactment{in.index(), in.count()}; }), read_set(in), read_set(in)};
}

void write(Writer& out, const Order& order) {
  write(out.count(order.rules.instant), order.rules.scenario);
  write_counts(out, order.rules.policies);
  write_counts(out, order.rules.until);
  write_counts(out.count(order.shards).count(order.keeps_all_edges).count(order.takes_only_finished),
               order.counted);
  out.count(order.is_last);
}

Order read_order(Reader& in) {
  return {{in.count(), read_scenario(in), read_list(in, [&] { return static_cast<Policy>(in.count()); }),
           read_clocks(in)},
          in.index(),
          read_flag(in),
          read_flag(in),
          read_clocks(in),
          read_flag(in)};
}

void write(Writer& out, const Harvest& harvest) {
  out.count(harvest.score.has_value());
  if (harvest.score) write_list(out, *harvest.score, [&](const Rational& part) { out.number(part); });
  write_list(out.count(harvest.ticks_until), harvest.pieces,
             [&](const std::string& piece) { out.text(piece); });
}

Harvest read_harvest(Reader& in) {
  return {read_flag(in) ? std::optional(read_list(in, [&] { return in.number(); })) : std::nullopt,
          read_flag(in), read_list(in, [&] { return std::string(in.text()); })};
}

void write(Writer& out, const Shard& shard) {
  const Figures& figures = shard.figures;
  out.text(shard.states)
      .text(shard.history)
      .count(figures.states)
      .count(figures.edges)
      .number(figures.runs)
      .number(figures.finished_runs);
  out.count(figures.certain_states).count(figures.certain_finished_states);
}

Shard read_shard(Reader& in) {
  return {std::string(in.text()),
          std::string(in.text()),
          {in.count(), in.count(), in.number(), in.number(), in.count(), in.count()}};
}

void write(Writer& out, const Level& level) {
  write_list(out, level.shards, [&](const Shard& shard) { write(out, shard); });
  out.count(level.ticks_until).count(level.has_all_edges);
}

Level read_level(Reader& in) {
  return {read_list(in, [&] { return read_shard(in); }), read_flag(in), read_flag(in)};
}

}  // namespace assay::tesl
