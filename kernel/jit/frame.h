#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/ir/program.h"

namespace assay::jit {

/// One bit a lane.
using LaneSet = std::uint32_t;
inline constexpr unsigned max_width = 32;

/// Where the lanes of a kernel keep their runs between calls. A slot has 8 bytes for each lane, and
/// holds a vector of doubles or of 32-bit ints, as which Booleans are stored too.
class FrameLayout {
 public:
  FrameLayout(const ir::Program& program, unsigned width)
      : slot_bytes_(8 * std::size_t{width}),
        monitors_(program.monitors.size()),
        variables_(program.model.variables.size()) {}

  // Offsets in bytes. The caller sets the first three for a fresh lane, and the kernel the rest.
  std::size_t stream(std::size_t word) const { return slot_bytes_ * word; }
  std::size_t next_stop() const { return slot_bytes_ * 4; }
  std::size_t verdict(std::size_t monitor) const { return slot_bytes_ * (5 + 2 * monitor); }
  std::size_t steps(std::size_t monitor) const { return verdict(monitor) + slot_bytes_; }
  std::size_t variable(ir::VarId id) const { return verdict(monitors_) + slot_bytes_ * index(id); }
  std::size_t size() const { return verdict(monitors_) + slot_bytes_ * variables_; }

 private:
  std::size_t slot_bytes_, monitors_, variables_;
};

/// Advances the `running` lanes, of which the `fresh` ones begin a run, until enough of them have stopped
/// to be worth refilling. The low half of the result is the lanes still running. The high half is those
/// in doubt: they met an error, or a draw that one word did not settle, and the interpreter must redo
/// their runs. Any other lane has decided all its monitors or reached its next stop.
using KernelFunction = std::uint64_t(std::byte* frame, LaneSet running, LaneSet fresh,
                                     const std::uint64_t* constants);

}  // namespace assay::jit
