#include "kernel/smc/stats/histogram.h"

#include <algorithm>
#include <bit>

#include "kernel/support/errors.h"

namespace assay::stats {

namespace {

/// Maps doubles to unsigned integers in an order-preserving way.
std::uint64_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return value < 0 ? ~bits : bits | std::uint64_t{1} << 63U;
}

}  // namespace

Histogram::Histogram(unsigned dropped_bits, const std::vector<Bin>& bins) : dropped_bits_(dropped_bits) {
  ensure(dropped_bits < 64, "a histogram is coarser than any can be");
  for (const Bin& bin : bins) add(bin);
}

void Histogram::add(const Histogram& other) {
  if (other.dropped_bits_ > dropped_bits_) coarsen(other.dropped_bits_);
  for (const auto& [key, bin] : other.bins_) add(bin);
}

std::vector<Histogram::Bin> Histogram::bins() const {
  std::vector<Bin> result;
  result.reserve(bins_.size());
  for (const auto& [key, bin] : bins_) result.push_back(bin);
  return result;
}

void Histogram::add(const Bin& bin) {
  const auto [entry, is_new] = bins_.try_emplace(ordered_bits(bin.least) >> dropped_bits_, bin);
  Bin& ours = entry->second;
  if (!is_new)
    ours = {std::min(ours.least, bin.least), std::max(ours.greatest, bin.greatest), ours.count + bin.count};
  if (bins_.size() > max_bins) coarsen(dropped_bits_ + 1);
}

void Histogram::coarsen(unsigned dropped_bits) { *this = Histogram(dropped_bits, bins()); }

}  // namespace assay::stats
