#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "kernel/ir/model.h"

/// Packs a model's control variables, such as program counters, into one integer. Generated code can then
/// test or change all of them with one instruction.
namespace assay::jit {

/// The values of a model's control variables, packed into the bits of one int.
using Location = std::uint32_t;

/// The bit layout of a Location. A control variable is a variable that is assigned only constants.
struct ControlWord {
  static constexpr unsigned max_bits = 31;

  struct Field {
    ir::VarId variable;
    ir::Value lowest;
    unsigned shift, bits;

    Location mask() const { return ((1U << bits) - 1) << shift; }
    Location encode(ir::Value value) const { return static_cast<Location>(value - lowest) << shift; }
    ir::Value decode(Location location) const { return lowest + ((location & mask()) >> shift); }
  };

  const Field* find(ir::VarId variable) const {
    const auto found = std::ranges::find(fields, variable, &Field::variable);
    return found == fields.end() ? nullptr : &*found;
  }

  /// Adds a field for the variable. Does nothing if too few bits are left.
  void add(ir::VarId variable, const ir::Range& range) {
    const unsigned used = fields.empty() ? 0 : fields.back().shift + fields.back().bits;
    const auto bits =
        static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(range.high - range.low)));
    if (used + bits <= max_bits) fields.push_back({variable, range.low, used, bits});
  }

  Location location_of(ir::StateView state) const {
    Location location = 0;
    for (const Field& field : fields) location |= field.encode(state[index(field.variable)]);
    return location;
  }

  std::vector<Field> fields;
};

}  // namespace assay::jit
