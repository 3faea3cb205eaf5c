#include "kernel/statespace/draw_enumerator.h"

namespace assay::statespace {

ir::Value DrawEnumerator::choose(ir::DrawDistribution distribution, ir::Value parameter) {
  if (next_ == digits_.size()) {
    // A Bernoulli draw with probability 0 or 1 has only one outcome.
    digits_.push_back(distribution == ir::DrawDistribution::Bernoulli
                          ? Digit{parameter >= 1 ? 1.0 : 0.0, parameter > 0 ? 1.0 : 0.0}
                          : Digit{0, parameter - 1});
  }
  return digits_[next_++].value;
}

bool DrawEnumerator::advance() {
  next_ = 0;
  while (!digits_.empty() && digits_.back().value >= digits_.back().last) digits_.pop_back();
  if (digits_.empty()) return false;
  ++digits_.back().value;
  return true;
}

}  // namespace assay::statespace
