#include "kernel/frontends/parsed_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/state_queries.h"
#include "kernel/support/errors.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::frontends {

void Input::clear_file_names() {
  const auto forget = [](Source& source) { source = {.text = std::move(source.text)}; };
  forget(model);
  if (property_file) forget(*property_file);
  std::ranges::for_each(imports, forget);
}

ir::ExprId CompoundExpression::add_term(bool is_threshold) {
  const ir::Type type = is_threshold ? ir::Type::Bool : ir::Type::Real;
  return model.read(terms.emplace_back(model.add({"", type, ir::Range::of(type)})));
}

void CompoundExpression::set_value(ir::ExprId id, logic::FilterOperator filter, const Span& span) {
  const bool is_boolean = model.expressions[id].type == ir::Type::Bool;
  check_filter_operand(filter, model.expressions[id].type, span);
  value = is_boolean ? id : model.expressions.as_real(id);
}

CompoundExpression ParsedModel::lower_compound(const QueryRequest&) const { unreachable(); }

InstrumentedModel ParsedModel::instrument(const std::vector<ir::Value>&, const std::string&) const {
  reject("this needs a .req model");
}

std::size_t find_property(const std::string& asked, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, asked);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::string hint = did_you_mean(asked, names);
  if (hint.empty() && !names.empty()) hint = fmt::format("the names are {}", fmt::join(names, ", "));
  reject(fmt::format("there is no property named '{}'", asked), hint);
}

std::string_view as_property_name(const Span& extra_property) {
  return trimmed(extra_property.text(), " \t\r\n\"");
}

void reject_extra_property(const Span& extra_property) {
  reject(extra_property, "expected one formula, or the name of one property");
}

}  // namespace assay::frontends
