#include "kernel/support/syntax/vcd_header.h"

#include <fmt/format.h>

namespace assay::syntax {

std::string vcd_declaration(std::string_view type, std::string_view code, std::string_view name) {
  return fmt::format("$var {} {} {} $end\n", type, code, name);
}

std::string vcd_scope(std::string_view name, std::string_view contents) {
  return fmt::format("$scope module {} $end\n{}$upscope $end\n", name, contents);
}

std::string vcd_header(std::string_view timescale, std::string_view top_scope) {
  return fmt::format("$timescale {} $end\n{}$enddefinitions $end\n", timescale, top_scope);
}

}  // namespace assay::syntax
