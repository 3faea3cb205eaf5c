#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace assay::trace {

/// A curve that is downsampled for drawing by M4 aggregation. For each column of pixels it keeps the first,
/// lowest, highest and last point. So its size is bounded, and no spike is lost.
class DownsampledCurve {
 public:
  struct CurvePoint {
    double x;  ///< The position in pixels.
    double value;

    bool operator==(const CurvePoint&) const = default;
  };

  /// Points must be added from left to right.
  void add(const CurvePoint& point) {
    if (columns_.empty() || std::floor(point.x) != std::floor(columns_.back().first.x))
      columns_.push_back({point, point, point, point});
    PixelColumn& column = columns_.back();
    if (point.value < column.lowest.value) column.lowest = point;
    if (point.value > column.highest.value) column.highest = point;
    column.last = point;
  }

  std::vector<CurvePoint> points() const {
    std::vector<CurvePoint> kept;
    for (const auto& [first, lowest, highest, last] : columns_) {
      const bool rises = lowest.x <= highest.x;
      kept.insert(kept.end(), {first, rises ? lowest : highest, rises ? highest : lowest, last});
    }
    kept.erase(std::ranges::unique(kept).begin(), kept.end());
    return kept;
  }

 private:
  struct PixelColumn {
    CurvePoint first, lowest, highest, last;
  };

  std::vector<PixelColumn> columns_;
};

}  // namespace assay::trace
