#pragma once

#include "kernel/ir/model.h"
#include "kernel/support/syntax/vcd_signal.h"

/// A value change dump (VCD) is the waveform format of hardware simulators: see vcd_reader.h. A *signal* is
/// one wire, vector or real of the dump, and its *code* is the short name by which value changes refer to it.
/// A *bit select*, such as `[7:4]`, says which bits of a vector a signal holds. An unknown bit is written x.
namespace assay::trace {

/// Assembles the value of one model variable from a VCD file. The value comes from one signal, or from
/// several signals that each hold some of its bits. The methods throw InputError for bad input.
class VcdVariable {
 public:
  explicit VcdVariable(const ir::Variable& variable) : variable_(variable) {}

  /// The signal may have a bit select only if it selects bits of this variable, and not an array element.
  void add_signal(syntax::VcdSignal signal, const Span& declaration);
  /// Call this once, after all signals have been added.
  void join_signals();

  /// `kind` is the letter that starts the value change: b for bits, r for a real, or s for a string.
  void change(const std::string& code, char kind, std::string_view text, const Span& where);
  void set_unknown();
  /// Returns the lowest value that the known bits allow, or nullopt if no bit is known.
  const std::optional<ir::Value>& value() const { return value_; }
  /// See SignalSample::unknown_bits.
  std::uint64_t unknown_bits() const { return unknown_bits_; }

 private:
  struct SignalPart {
    syntax::VcdSignal signal;
    Span declaration;
    std::size_t offset = 0;  // The position in `bits_`.
  };

  void evaluate_bits();

  const ir::Variable& variable_;
  std::vector<SignalPart> parts_;  // The most significant part comes first.
  std::string bits_;
  std::optional<ir::Value> value_;
  std::uint64_t unknown_bits_ = 0;
};

}  // namespace assay::trace
