#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernel/simulation/jit/kernel_runtime.h"

/// The tabulated simulation of a DTMC or CTMC. The transitions of each state are computed when a run first
/// meets it, and are looked up from then on, as a lazy DFA does for a regular expression. The cost of a step
/// then does not depend on the model's commands.
///
/// The table has a *row* for each random decision within a step: first the choice of a *move* (a command, or
/// a choice or synchronisation of other moves) in a state, and then the choices within that move. A random
/// 32-bit *word* selects one of the row's *edges*, which leads to the next row. This file has the data that
/// the compiled function (the *kernel*) shares with transition_table.h, which fills the table.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// What the table stores of each state. The kernel has none of the model's variables, so the table stores
/// every expression over them that a monitor reads.
struct TablePlan {
  std::vector<ir::ExprId> conditions;  ///< Each has a bit in the TableEdge that leads to the state.
  std::vector<ir::ExprId> columns;     ///< Each has a double for the state.
  /// If a monitor reads actions, states are told apart by the action that led to them. It is the last column.
  bool has_action = false;

  std::size_t column_count() const { return columns.size() + (has_action ? 1 : 0); }
};

/// Returns nothing if the program is not a Markov chain with monitors that only observe it.
std::optional<TablePlan> plan_table(const ir::Program& program);

/// A reference to a row, with what the kernel must know of it. The edge 0 has not been computed yet.
struct TableEdge {
  static constexpr std::uint32_t is_state = 1;  ///< Otherwise the row is a later decision within a step.
  static constexpr std::uint32_t draws = 2;     ///< Otherwise the row uses the previous random word again.
  static constexpr std::uint32_t is_absorbing = 4;
  /// These bits are the offset of the row in bytes. The conditions have the bits around them.
  static constexpr std::uint32_t row_offset = 0x01FF'FFC0;
  static constexpr std::array<std::uint32_t, 9> conditions{
      1U << 3U, 1U << 4U, 1U << 5U, 1U << 25U, 1U << 26U, 1U << 27U, 1U << 28U, 1U << 29U, 1U << 30U};

  template <class Word>
  static Word row_of(Word edge) {
    return (edge & row_offset) >> 6U;
  }
};

/// One node of the search tree for a decision. It fills one cache line.
struct alignas(64) TableRow {
  static constexpr unsigned fan_out = 8;

  /// Returns the leading 16 bits of a random word, offset so that a signed comparison orders them.
  template <class Word>
  static Word key_of(Word word) {
    return (word >> 16U) ^ 0x8000U;
  }

  /// A word takes the first edge whose key is above its own. If it equals a key, the TransitionTable decides.
  std::array<std::int16_t, fan_out> keys;
  std::array<std::uint32_t, fan_out> edges;
  double exit_rate;
};

/// The table's part of the kernel's memory (the *frame*), which holds one run for each SIMD *lane*. Memory is
/// only committed for the rows that are used.
struct TableLayout {
  static constexpr std::uint32_t max_rows = TableEdge::row_offset / sizeof(TableRow) + 1;

  static std::size_t size(const TablePlan& plan) {
    return TableLayout{0}.columns() + sizeof(double) * max_rows * plan.column_count();
  }

  /// The C++ function (a RuntimeEntry) that computes `found` exactly, and adds what the table lacks.
  std::size_t resolve() const { return start; }
  Slot position() const { return slot(1, Storage::Word); }  ///< The edge to the lane's current row.
  Slot word() const { return slot(2, Storage::Word); }
  Slot found() const { return slot(3, Storage::Word); }  ///< The edge that the word takes, or 0.
  Slot delay() const { return slot(4, Storage::Real); }
  Slot row_offset() const { return slot(5, Storage::Word); }
  Slot key() const { return slot(6, Storage::Short); }
  Slot exit_rate() const { return slot(7, Storage::Real); }
  Slot first_position() const { return slot(8, Storage::Word); }  ///< For a fresh lane.
  Slot state() const { return slot(9, Storage::Word); }           ///< The last position that was a state.
  Slot exponential() const { return slot(10, Storage::Real); }    ///< The delay at an exit rate of 1.
  std::size_t rows() const { return slot(11, Storage::Word).offset; }
  std::size_t columns() const { return rows() + sizeof(TableRow) * max_rows; }

  Slot slot(std::size_t number, Storage storage) const { return {start + 8 * number * max_width, storage}; }

  std::size_t start;
};

}  // namespace assay::jit
