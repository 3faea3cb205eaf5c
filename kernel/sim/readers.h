#pragma once

#include <vector>

#include "kernel/ir/model.h"

namespace assay::sim {

/// Which commands have to be looked at again when a variable changes. One whose guard asks for a certain
/// value of a program counter is passed over while the counter has another.
class Readers {
 public:
  using Reader = std::uint32_t;

  Readers() = default;
  Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands);

  /// Calls `visit` with those that may be affected, some perhaps twice. `state` is after all changes.
  template <class Visit>
  void for_each(ir::VarId changed, ir::Value before, ir::StateView state, Visit visit) const {
    for (const Reader reader : always_[index(changed)]) visit(reader);
    for (const std::uint32_t number : counters_by_variable_[index(changed)]) {
      const Counter& counter = counters_[number];
      for (const Reader reader : counter.at(state[index(counter.variable)])) visit(reader);
      if (counter.variable != changed) continue;
      for (const Reader reader : counter.at(before)) visit(reader);
    }
  }

 private:
  /// Short lists, end to end.
  class Lists {
   public:
    Lists() = default;
    explicit Lists(const std::vector<std::vector<std::uint32_t>>& lists);

    std::size_t size() const { return starts_.size() - 1; }
    std::span<const std::uint32_t> operator[](std::size_t i) const {
      return std::span(items_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
    }

   private:
    std::vector<std::uint32_t> starts_{0}, items_;
  };

  struct Counter {
    ir::VarId variable;
    ir::Value lowest;
    Lists by_value;

    std::span<const Reader> at(ir::Value value) const {
      const auto place = static_cast<std::size_t>(static_cast<std::int64_t>(value - lowest));
      return place < by_value.size() ? by_value[place] : std::span<const Reader>();
    }
  };

  Lists always_, counters_by_variable_;
  std::vector<Counter> counters_;
};

}  // namespace assay::sim
