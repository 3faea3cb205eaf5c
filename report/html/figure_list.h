#pragma once

#include <functional>

#include "report/html/html.h"

namespace assay::report {

/// Figures of one kind, of which a page has room for only so many.
class FigureList {
 public:
  explicit FigureList(std::size_t max_figures) : max_figures_(max_figures) {}

  /// Draws it if there is room.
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
