#include "kernel/requirements/codegen/c_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace assay::codegen {
namespace {

/// Names in capitals count as reserved, because headers use them for macros.
bool is_reserved(const std::string& name) {
  static const std::set<std::string_view> words{
      "asm",     "auto",     "bool",     "break",  "case",     "char",   "const",   "continue",
      "default", "do",       "double",   "else",   "enum",     "errno",  "extern",  "false",
      "fault",   "float",    "for",      "goto",   "if",       "inline", "int",     "linux",
      "long",    "register", "restrict", "return", "short",    "signed", "sizeof",  "static",
      "stderr",  "stdin",    "stdout",   "struct", "switch",   "true",   "typedef", "typeof",
      "union",   "unix",     "unsigned", "void",   "volatile", "while"};
  return words.contains(name) ||
         (name.size() > 2 && std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); }));
}

std::string_view without_subscripts(std::string_view name) { return name.substr(0, name.find('[')); }

}  // namespace

std::string IdentifierAllocator::make(std::string_view wanted) {
  std::string base(wanted);
  std::ranges::replace_if(base, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  base = base.substr(0, base.find_last_not_of('_') + 1);
  if (base.empty() || std::isalpha(static_cast<unsigned char>(base.front())) == 0) base.insert(0, "v");
  if (is_reserved(base)) base += '_';
  std::string name = base;
  for (std::size_t number = taken_.size(); !taken_.insert(name).second; ++number)
    name = fmt::format("{}{}", base, number);
  return name;
}

StructLayout::StructLayout(const ir::Model& model, const std::vector<ir::Array>& indexed,
                           const std::set<ir::VarId>& in_use) {
  std::map<ir::VarId, std::uint32_t> sizes;
  for (const ir::Array& array : indexed) sizes[array.first] = array.size;
  IdentifierAllocator identifiers;
  for (std::uint32_t i = 0; i < model.variables.size(); ++i) {
    const ir::VarId id{i};
    const bool is_array = sizes.contains(id);
    if (!is_array && model[id].role == ir::Role::Scratch && !in_use.contains(id)) continue;
    const ir::Array variables{id, is_array ? sizes[id] : 1};
    for (std::uint32_t k = 0; k < variables.size; ++k) field_indices_[variables[k]] = fields_.size();
    fields_.push_back({identifiers.make(without_subscripts(model[id].name)), variables, is_array});
    i += variables.size - 1;
  }
}

std::string StructLayout::member(ir::VarId id) const {
  const StructField& field = field_of(id);
  return field.is_array ? fmt::format("{}[{}]", field.name, index(id) - index(field.variables.first))
                        : field.name;
}

std::string_view type_in_c(ir::Type type) {
  if (type == ir::Type::Bool) return "bool";
  return type == ir::Type::Int ? "int32_t" : "double";
}

std::string literal(ir::Type type, ir::Value value) {
  if (type == ir::Type::Int && value == ir::min_int) return "INT32_MIN";
  if (std::isnan(value)) return "NAN";
  std::string text =
      std::isinf(value) ? fmt::format("{}HUGE_VAL", value < 0 ? "-" : "") : to_string(type, value);
  // Without a point, an exponent or HUGE_VAL, C would read the number as an int.
  if (type == ir::Type::Real && text.find_first_of(".eH") == std::string::npos) text += ".0";
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string string_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool needs_no_escape = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += needs_no_escape ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return quoted + '"';
}

}  // namespace assay::codegen
