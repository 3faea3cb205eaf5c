#pragma once

#include <cstdint>
#include <string>

/// Generates random PRISM models with properties, for differential tests.
namespace assay::test {

struct RandomModel {
  std::string model, properties;
};

/// Returns a small model with synchronisation, overlapping guards, state-dependent weights, deadlocks and
/// BSCCs. If `is_faulty` is set, some of its runs may meet errors.
RandomModel random_model(std::uint32_t seed, bool is_continuous, bool is_faulty);

/// Returns a DTMC with a program counter.
RandomModel random_model_with_control_flow(std::uint32_t seed, bool is_faulty);

/// Returns a DTMC with nested loops, whose counters mostly depend on no draw.
RandomModel random_model_with_loops(std::uint32_t seed, bool is_faulty);

}  // namespace assay::test
