#pragma once

#include <array>
#include <cstdint>

namespace assay::simulation {

/// Computes the counter-based random generator Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) of the
/// counter (run, phase), with the seed as the key. The result seeds the random stream of a run. `phase` is
/// RunStart::phase. `Long` is a 64-bit word or a vector of such words. Each result is in the lower half of
/// one, and the upper half is garbage. A vectorised product then takes one instruction and no shuffles.
template <class Long>
[[gnu::always_inline]] inline std::array<Long, 4> philox(Long seed, Long run, Long phase) {
  std::array<Long, 4> words{run, run >> 32U, phase, phase >> 32U};
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Long first = (words[0] & UINT32_MAX) * 0xD2511F53U;
    const Long second = (words[2] & UINT32_MAX) * 0xCD9E8D57U;
    const std::uint32_t first_key_offset = round * 0x9E3779B9U;
    const std::uint32_t second_key_offset = round * 0xBB67AE85U;
    words = {(second >> 32U) ^ words[1] ^ (seed + first_key_offset), second,
             (first >> 32U) ^ words[3] ^ ((seed >> 32U) + second_key_offset), first};
  }
  return words;
}

}  // namespace assay::simulation
