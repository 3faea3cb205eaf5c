#include "kernel/smc/methods/assumed_distributions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/support/diagnostic.h"

namespace assay::methods {
namespace {

AssumedDistribution assumed_for_variable(const ir::Variable& variable, bool include_ranges) {
  const std::string_view name = variable.name;
  const std::string_view array =
      name.ends_with(']') ? name.substr(0, name.find('[', name.rfind('.') + 1)) : name;
  std::string values = "its range";
  if (include_ranges)
    values = fmt::format("[{}, {}]", variable.format_value(variable.range.low),
                         variable.format_value(variable.range.high));
  if (variable.type == ir::Type::Bool || variable.enumerators) values = "its values";
  return {fmt::format("{} {}", variable.role == ir::Role::Input ? "input" : "initial value of", array),
          "uniform over " + values};
}

/// A nondeterministic draw is stored in a scratch variable. The next statement that reads this variable shows
/// what the draw was for.
class NondeterministicDrawFinder {
 public:
  NondeterministicDrawFinder(const ir::Model& model, bool include_ranges)
      : model_(model), include_ranges_(include_ranges) {}

  std::vector<AssumedDistribution> find() && {
    for (const ir::Procedure& procedure : model_.procedures)
      for_each_statement(procedure.body,
                         [&](const ir::Statement& statement) { visit(statement, procedure); });
    return std::move(found_);
  }

 private:
  void visit(const ir::Statement& statement, const ir::Procedure& procedure) {
    if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) {
      if (draw->is_nondeterministic) unread_.insert(draw->variable);
    } else if (const auto* assignment = std::get_if<ir::Assignment>(&statement.node)) {
      if (!consumes_draw(assignment->value)) return;
      const ir::Variable& target = model_[assignment->variable];
      if (target.role == ir::Role::Scratch) {
        unread_.insert(assignment->variable);
      } else {
        add(assumed_for_variable(target, include_ranges_));
      }
    } else if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
      if (unread_.empty() || !std::holds_alternative<ir::Read>(model_.expressions[branch->condition].node))
        return;
      if (consumes_draw(branch->condition))
        add({"transitions at " + format_location(procedure.span),
             "uniform over the enabled ones of equal priority"});
    }
  }

  bool consumes_draw(ir::ExprId expression) {
    if (unread_.empty()) return false;
    std::size_t taken = 0;
    for (const ir::VarId variable : model_.expressions.variables_read({expression}))
      taken += unread_.erase(variable);
    return taken > 0;
  }

  void add(AssumedDistribution assumed) {
    if (std::ranges::find(found_, assumed) == found_.end()) found_.push_back(std::move(assumed));
  }

  const ir::Model& model_;
  bool include_ranges_;
  std::set<ir::VarId> unread_;
  std::vector<AssumedDistribution> found_;
};

}  // namespace

std::vector<AssumedDistribution> assumed_distributions(const ir::Model& model, bool include_ranges) {
  return NondeterministicDrawFinder(model, include_ranges).find();
}

}  // namespace assay::methods
