#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

template <class List>
void write_counts(VarintWriter& out, const List& list) {
  write_list(out, list, [&](auto item) { out.varint(static_cast<std::uint64_t>(item)); });
}

ClockIds read_clocks(VarintReader& in) {
  return read_list(in, [&] { return in.index(); });
}

std::set<ClockId> read_set(VarintReader& in) {
  const ClockIds clocks = read_clocks(in);
  return {clocks.begin(), clocks.end()};
}

bool read_flag(VarintReader& in) { return in.varint() != 0; }

}  // namespace

// The readers rely on braced initializers being evaluated from left to right.

void write(VarintWriter& out, const InstantScenario& scenario) {
  write_list(out, scenario.literals,
             [&](TickLiteral literal) { out.varint(literal.clock).varint(literal.ticks); });
  write_list(out, scenario.tags, [&](const auto& tag) { out.varint(tag.first).rational(tag.second); });
  write_list(out, scenario.equal_tags, [&](const auto& pair) { out.varint(pair.first).varint(pair.second); });
}

InstantScenario read_scenario(VarintReader& in) {
  return {read_list(in, [&] { return TickLiteral{in.index(), read_flag(in)}; }),
          read_list(in, [&] { return std::pair{in.index(), in.rational()}; }),
          read_list(in, [&] { return std::pair{in.index(), in.index()}; })};
}

void write(VarintWriter& out, const ConstraintSet& constraint_set) {
  write_list(out, constraint_set.constraints,
             [&](const ActiveConstraint& active) { out.varint(active.statement).varint(active.since); });
  write_counts(out, constraint_set.given_tag_clocks);
  write_counts(out, constraint_set.equated_tag_clocks);
}

ConstraintSet read_recipe(VarintReader& in) {
  return {read_list(in, [&] { return ActiveConstraint{in.index(), in.varint()}; }), read_set(in),
          read_set(in)};
}

void write(VarintWriter& out, const ExpansionRequest& request) {
  write(out.varint(request.rules.instant), request.rules.scenario);
  write_counts(out, request.rules.policies);
  write_counts(out, request.rules.until);
  write_counts(
      out.varint(request.shard_count).varint(request.keeps_all_edges).varint(request.expands_only_finished),
      request.counted_clocks);
  out.varint(request.is_last);
}

ExpansionRequest read_order(VarintReader& in) {
  return {{in.varint(), read_scenario(in),
           read_list(in, [&] { return static_cast<TeslPolicy>(in.varint()); }), read_clocks(in)},
          in.index(),
          read_flag(in),
          read_flag(in),
          read_clocks(in),
          read_flag(in)};
}

void write(VarintWriter& out, const ShardSuccessors& successors) {
  out.varint(successors.score.has_value());
  if (successors.score) write_list(out, *successors.score, [&](const Rational& part) { out.rational(part); });
  write_list(out.varint(successors.until_clock_ticked), successors.pieces,
             [&](const std::string& piece) { out.text(piece); });
}

ShardSuccessors read_harvest(VarintReader& in) {
  return {read_flag(in) ? std::optional(read_list(in, [&] { return in.rational(); })) : std::nullopt,
          read_flag(in), read_list(in, [&] { return std::string(in.text()); })};
}

void write(VarintWriter& out, const Shard& shard) {
  const LevelStatistics& statistics = shard.statistics;
  out.text(shard.states)
      .text(shard.history)
      .varint(statistics.states)
      .varint(statistics.edges)
      .rational(statistics.runs)
      .rational(statistics.finished_runs);
  out.varint(statistics.certain_states).varint(statistics.certain_finished_states);
}

Shard read_shard(VarintReader& in) {
  return {std::string(in.text()),
          std::string(in.text()),
          {in.varint(), in.varint(), in.rational(), in.rational(), in.varint(), in.varint()}};
}

void write(VarintWriter& out, const PrefixLevel& level) {
  write_list(out, level.shards, [&](const Shard& shard) { write(out, shard); });
  out.varint(level.until_clock_ticked).varint(level.has_all_edges);
}

PrefixLevel read_level(VarintReader& in) {
  return {read_list(in, [&] { return read_shard(in); }), read_flag(in), read_flag(in)};
}

}  // namespace assay::tesl
