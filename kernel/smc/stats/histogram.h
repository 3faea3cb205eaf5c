#pragma once

#include <cstdint>
#include <map>
#include <vector>

/// A mergeable histogram of doubles that uses bounded memory.
namespace assay::stats {

/// It is exact while there are at most `max_bins` distinct values. Beyond that, values with the same leading
/// bits share a bin. The number of these bits depends only on the values, and not on the order of insertion.
class Histogram {
 public:
  struct Bin {
    double least, greatest;
    std::uint64_t count;
  };

  static constexpr std::size_t max_bins = 16384;

  Histogram() = default;
  Histogram(unsigned dropped_bits, const std::vector<Bin>& bins);

  void add(double value) { add({value, value, 1}); }
  void add(const Histogram& other);

  /// Returns the bins in ascending order.
  std::vector<Bin> bins() const;
  unsigned dropped_bits() const { return dropped_bits_; }

 private:
  void add(const Bin& bin);
  void coarsen(unsigned dropped_bits);

  unsigned dropped_bits_ = 0;
  std::map<std::uint64_t, Bin> bins_;
};

}  // namespace assay::stats
