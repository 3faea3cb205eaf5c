#pragma once

#include <ranges>

#include "kernel/support/maybe_const.h"
#include "kernel/tesl/compression.h"
#include "kernel/tesl/wide_levels.h"

/// Serializes what the coordinator and the workers of a TESL job exchange. Each type has one `describe`
/// function, which lists its members in their stored order, and serves for both writing and reading. The
/// encoding does not label its fields, and result files store it. So a change to such a function needs a
/// migration of old files.
namespace assay::tesl {

void describe(auto io, MaybeConst<TickLiteral> auto& literal) { io(literal.clock, literal.ticks); }

void describe(auto io, MaybeConst<InstantScenario> auto& scenario) {
  io(scenario.literals, scenario.tags, scenario.equal_tags);
}

void describe(auto io, MaybeConst<InstantRules> auto& rules) {
  io(rules.instant, rules.scenario, rules.policies, rules.until);
}

void describe(auto io, MaybeConst<ActiveConstraint> auto& active) { io(active.statement, active.since); }

void describe(auto io, MaybeConst<ConstraintSet> auto& set) {
  io(set.constraints, set.given_tag_clocks, set.equated_tag_clocks);
}

void describe(auto io, MaybeConst<ExpansionRequest> auto& request) {
  io(request.rules, request.shard_count, request.keeps_all_edges, request.expands_only_finished,
     request.counted_clocks, request.is_last);
}

void describe(auto io, MaybeConst<WideLevelRequest> auto& request) {
  io(request.constraint_set, request.base_states, request.expansions, request.memory, request.first_shard,
     request.needs_states);
}

void describe(auto io, MaybeConst<LevelStatistics> auto& statistics) {
  io(statistics.states, statistics.edges, statistics.runs, statistics.finished_runs,
     statistics.certain_states, statistics.certain_finished_states);
}

void describe(auto io, MaybeConst<Shard> auto& shard) {
  io.compressed(shard.states);
  io.compressed(shard.history);
  io(shard.statistics);
}

void describe(auto io, MaybeConst<PrefixLevel> auto& level) {
  io(level.shards, level.until_clock_ticked, level.has_all_edges);
}

/// Writes values one after the other. A list begins with its length, and an optional with a flag.
class Serializer {
 public:
  explicit Serializer(VarintWriter& out) : out_(out) {}

  void operator()(const auto&... values) const { (write(values), ...); }
  void zero_is_none(std::optional<std::uint64_t> number) const { write(number.value_or(0)); }
  void compressed(std::string_view bytes) const { write(compress(bytes)); }

 private:
  void write(const std::string& text) const { out_.text(text); }
  void write(std::string_view text) const { out_.text(text); }
  void write(const Rational& number) const { out_.rational(number); }
  template <class First, class Second>
  void write(const std::pair<First, Second>& pair) const {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void write(const std::optional<T>& optional) const {
    write(optional.has_value());
    if (optional) write(*optional);
  }
  template <class T>
  void write(const T& value) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      out_.varint(static_cast<std::uint64_t>(value));
    } else if constexpr (std::ranges::range<T>) {
      write(value.size());
      for (const auto& element : value) write(element);
    } else {
      describe(*this, value);
    }
  }

  VarintWriter& out_;
};

/// Reads what Serializer wrote. It throws InternalError if the bytes end too soon.
class Deserializer {
 public:
  explicit Deserializer(VarintReader& in) : in_(in) {}

  void operator()(auto&... values) const { (read(values), ...); }
  void zero_is_none(std::optional<std::uint64_t>& number) const {
    if (const std::uint64_t stored = in_.varint(); stored != 0) number = stored;
  }
  void compressed(std::string& bytes) const { bytes = decompress(in_.text()); }

 private:
  void read(std::string& text) const { text = in_.text(); }
  void read(std::string_view& text) const { text = in_.text(); }
  void read(Rational& number) const { number = in_.rational(); }
  template <class First, class Second>
  void read(std::pair<First, Second>& pair) const {
    (*this)(pair.first, pair.second);
  }
  template <class T>
  void read(std::optional<T>& optional) const {
    if (in_.varint() != 0) read(optional.emplace());
  }
  template <class T>
  void read(T& value) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(in_.varint());
    } else if constexpr (std::ranges::range<T>) {
      value.clear();
      // A damaged length must not allocate memory, so the list grows only as its elements are read.
      for (std::uint64_t left = in_.varint(); left > 0; --left) {
        typename T::value_type element{};
        read(element);
        value.insert(value.end(), std::move(element));
      }
    } else {
      describe(*this, value);
    }
  }

  VarintReader& in_;
};

void serialize(VarintWriter& out, const auto&... values) { Serializer{out}(values...); }

std::string serialized(const auto&... values) {
  std::string bytes;
  VarintWriter out(bytes);
  serialize(out, values...);
  return bytes;
}

template <class T>
T deserialize(VarintReader& in) {
  T value{};
  Deserializer{in}(value);
  return value;
}

}  // namespace assay::tesl
