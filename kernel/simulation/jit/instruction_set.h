#pragma once

#include <cstdint>

namespace assay::jit {

/// The vector instructions that compiled code may use.
enum class InstructionSet : std::uint8_t {
  Basic,   ///< Registers of 128 bits, such as those of SSE2 and NEON.
  Avx2,    ///< 16 registers of 256 bits.
  Avx512,  ///< 32 registers of 512 bits, and mask registers.
};

InstructionSet host_instruction_set();
/// Returns the host's instruction set, unless the environment variable ASSAY_VECTORS restricts it. Throws
/// MachineError.
InstructionSet allowed_instruction_set();

}  // namespace assay::jit
