#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace assay::stats {

/// The distribution of some values, in bounded memory. It is exact while there are
/// few distinct values. Past that, values that agree in their leading bits share a bin, and how many
/// bits that is depends on the values alone, not on the order in which they came.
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

  /// In rising order.
  std::vector<Bin> bins() const;
  unsigned dropped_bits() const { return dropped_bits_; }

 private:
  void add(const Bin& bin);
  void coarsen(unsigned dropped_bits);

  unsigned dropped_bits_ = 0;
  std::map<std::uint64_t, Bin> bins_;
};

}  // namespace assay::stats
