#pragma once

#include "kernel/ir/model.h"
#include "kernel/syntax/vcd_signal.h"

namespace assay::trace {

/// The value that a dump gives to one variable of the model: by one signal, or by several that each have some
/// of its bits. All of it throws InputError.
class VcdVariable {
 public:
  explicit VcdVariable(const ir::Variable& variable) : variable_(variable) {}

  /// The signal has a select only if that is of this variable's bits.
  void add_signal(syntax::VcdSignal signal, const Span& declaration);
  /// Once all signals are added.
  void join_signals();

  /// `kind` is the letter that begins a change: b, r or s.
  void change(const std::string& code, char kind, std::string_view text, const Span& where);
  void forget();
  /// The least that its known bits allow. Nothing while none is known.
  const std::optional<ir::Value>& value() const { return value_; }
  /// See Sample::unknown_bits.
  std::uint64_t unknown_bits() const { return unknown_bits_; }

 private:
  struct Part {
    syntax::VcdSignal signal;
    Span declaration;
    std::size_t offset = 0;  // In `bits_`.
  };

  void evaluate_bits();

  const ir::Variable& variable_;
  std::vector<Part> parts_;  // The most significant first.
  std::string bits_;
  std::optional<ir::Value> value_;
  std::uint64_t unknown_bits_ = 0;
};

}  // namespace assay::trace
