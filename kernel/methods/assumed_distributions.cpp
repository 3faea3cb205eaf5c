#include "kernel/methods/assumed_distributions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/diagnostic.h"

namespace assay::methods {
namespace {

AssumedDistribution of_variable(const ir::Variable& variable, bool spells_ranges) {
  const std::string_view name = variable.name;
  const std::string_view array =
      name.ends_with(']') ? name.substr(0, name.find('[', name.rfind('.') + 1)) : name;
  std::string values = "its range";
  if (spells_ranges)
    values = fmt::format("[{}, {}]", variable.spell(variable.range.low), variable.spell(variable.range.high));
  if (variable.type == ir::Type::Bool || variable.enumerators) values = "its values";
  return {fmt::format("{} {}", variable.role == ir::Role::Input ? "input" : "initial value of", array),
          "uniform over " + values};
}

/// A nondeterministic draw is stored in a scratch variable. The next statement that reads this variable shows
/// what the draw was for.
class FreeDrawFinder {
 public:
  FreeDrawFinder(const ir::Model& model, bool spells_ranges) : model_(model), spells_ranges_(spells_ranges) {}

  std::vector<AssumedDistribution> find() && {
    for (const ir::Procedure& procedure : model_.procedures)
      for_each_statement(procedure.body,
                         [&](const ir::Statement& statement) { visit(statement, procedure); });
    return std::move(found_);
  }

 private:
  void visit(const ir::Statement& statement, const ir::Procedure& procedure) {
    if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) {
      if (draw->is_free) unread_.insert(draw->variable);
    } else if (const auto* assignment = std::get_if<ir::Assignment>(&statement.node)) {
      if (!takes_a_draw(assignment->value)) return;
      const ir::Variable& target = model_[assignment->variable];
      if (target.role == ir::Role::Scratch) {
        unread_.insert(assignment->variable);
      } else {
        add(of_variable(target, spells_ranges_));
      }
    } else if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
      if (unread_.empty() || !std::holds_alternative<ir::Read>(model_.expressions[branch->condition].node))
        return;
      if (takes_a_draw(branch->condition))
        add({"transitions at " + locate(procedure.span), "uniform over the enabled ones of equal priority"});
    }
  }

  bool takes_a_draw(ir::ExprId expression) {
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
  bool spells_ranges_;
  std::set<ir::VarId> unread_;
  std::vector<AssumedDistribution> found_;
};

}  // namespace

std::vector<AssumedDistribution> assumed_distributions(const ir::Model& model, bool spells_ranges) {
  return FreeDrawFinder(model, spells_ranges).find();
}

}  // namespace assay::methods
