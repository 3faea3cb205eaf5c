#pragma once

#include <functional>

#include "report/html/html.h"

/// Limits the number of figures on a page.
namespace assay::report {

/// Collects figures of one kind up to a maximum, and says how many there were in all.
class FigureList {
 public:
  explicit FigureList(std::size_t max_figures) : max_figures_(max_figures) {}

  /// Calls `draw` only if there is room for the figure.
  void add(const std::function<Html()>& draw) {
    if (++count_ <= max_figures_) figures_ += draw();
  }

  Html html() const {
    return figures_ + paragraph(count_ > max_figures_
                                    ? fmt::format("These are the first {} of {}.", max_figures_, count_)
                                    : "");
  }

 private:
  std::size_t max_figures_;
  std::size_t count_ = 0;
  Html figures_;
};

}  // namespace assay::report
