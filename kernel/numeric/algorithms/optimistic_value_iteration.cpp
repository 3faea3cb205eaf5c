#include "kernel/numeric/algorithms/optimistic_value_iteration.h"

namespace assay::numeric {

OptimisticValueIteration::SweepSummary OptimisticValueIteration::sweep() {
  const SparseMatrix& matrix = system_.matrix;
  const OutwardRounding round(matrix.rounding_error());
  // A rising upper value gets this margin, so that the noise of rounding does not keep it rising for ever.
  const double margin = 1 + matrix.rounding_error();
  const bool is_maximum = system_.is_maximum;
  const Bounds* const constants = system_.constants.data();
  ++sweeps_;
  return sweeper_.sweep<SweepSummary>(
      [=, &matrix](StateId state, Bounds& value, const auto& expectation, SweepSummary& summary) {
        Bounds best = worst_value(is_maximum);
        for (const RowId row : matrix.rows(state))
          best = optimum_of(best, constants[row] + expectation(row), is_maximum);
        best = round(best);
        const auto note_rise = [&](double from, double to) {
          if (to - from > summary.largest_rise * to) summary.largest_rise = (to - from) / to;
        };
        note_rise(value.lower, best.lower);
        note_rise(value.upper, best.upper);
        const bool is_raised = best.upper > value.upper;
        summary.has_raised_upper = summary.has_raised_upper || is_raised;
        value = {best.lower, is_raised ? best.upper * margin : std::min(value.upper, best.upper * margin)};
      });
}

bool OptimisticValueIteration::run(Work work) {
  const Work end = budget_.spent() + work;
  while (true) {
    const double tolerance = budget_.tolerance();
    if (system_.is_probability && tolerance >= 1) {
      for (Bounds& value : sweeper_.values()) value.upper = 1;
      return true;
    }
    const std::uint64_t window = std::max<std::uint64_t>(4, sweeps_ / 16);
    SweepSummary summary;
    for (std::uint64_t i = 0; i < window; ++i) {
      summary = sweep();
      if (!summary.has_raised_upper && (next_guess_ > 0 || summary.largest_rise == 0)) return true;
    }
    // The rises shrink geometrically in the end, so their sum estimates the distance from the solution.
    const double rise = summary.largest_rise;
    const double ratio = rise / std::exchange(last_rise_, rise);
    const double distance = ratio < 1 ? static_cast<double>(window) * rise / (1 - ratio) : infinity;
    const bool has_converged = distance < tolerance / 4 || rise <= 4 * system_.matrix.rounding_error();
    if (has_converged && sweeps_ >= next_guess_) {
      for (Bounds& value : sweeper_.values()) value.upper *= 1 + std::min(tolerance, 1.0) / 2;
      next_guess_ = sweeps_ + std::max<std::uint64_t>(16, sweeps_ / 4);
    }
    const bool is_end_in_sight = distance < 16 * tolerance;
    if (budget_.spent() > end + (is_end_in_sight ? work : 0)) return false;
  }
}

}  // namespace assay::numeric
