#pragma once

#include "kernel/simulation/jit/counted_rates.h"
#include "kernel/simulation/jit/weight_emitter.h"

/// Part of the compiled step of a CTMC. Each SIMD *lane* holds one run, and an *option* is one of the model's
/// top-level *moves*. A move is a command, or a choice or synchronisation of other moves. simulation_kernel.h
/// defines the terms of the JIT.
namespace assay::jit {

/// Emits the rates of a CTMC as whole numbers of the unit of its CountedRates. The arithmetic wraps around,
/// which is harmless because the results fit.
class RateCounter {
 public:
  RateCounter(CountedRates rates, LaneContext& lanes, WeightEmitter& weights)
      : rates_(std::move(rates)), lanes_(lanes), weights_(weights) {}

  double unit() const { return rates_.unit(); }
  /// The option must have been evaluated. The count is undefined in the lanes where it is disabled.
  SimdVector count(ir::MoveId option);

 private:
  SimdVector with_count_width(SimdVector value) const;
  SimdVector number(double value) const;
  template <class Id>
  SimdVector count_in(double unit, Id id);
  SimdVector count_in_own_unit(ir::ExprId rate);
  SimdVector count_in_own_unit(ir::MoveId move);

  CountedRates rates_;
  LaneContext& lanes_;
  WeightEmitter& weights_;
};

}  // namespace assay::jit
