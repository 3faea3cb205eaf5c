#pragma once

#include <string>
#include <string_view>

/// Formats the declarations with which a value change dump (VCD, IEEE 1364) begins. That is the text format
/// of waveform viewers. Its header gives each signal a short identifier code, and the rest lists the times at
/// which values change. No name or identifier code may contain white space.
namespace assay::syntax {

/// The type includes the width, as in "wire 1". Value changes refer to the signal by its code.
std::string vcd_declaration(std::string_view type, std::string_view code, std::string_view name);

/// The contents are declarations and inner scopes.
std::string vcd_scope(std::string_view name, std::string_view contents);

/// The timescale is a time such as "10 ms". Value changes follow the header.
std::string vcd_header(std::string_view timescale, std::string_view top_scope);

}  // namespace assay::syntax
