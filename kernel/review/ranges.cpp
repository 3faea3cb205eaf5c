#include "kernel/review/ranges.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/definedness.h"

namespace assay::review {
namespace {

using Answer = Inquest::Answer;

constexpr double largest_watched = 1000;

class RangeProbes {
 public:
  explicit RangeProbes(Anatomy& anatomy) : anatomy_(anatomy) {}

  void add_to(ir::Block& block, std::optional<std::size_t> module) {
    ir::Block probed;
    for (ir::Statement& statement : block) {
      if (const auto* plain = std::get_if<ir::Assignment>(&statement.node)) watch(*plain, module, probed);
      if (const auto* indexed = std::get_if<ir::ElementAssignment>(&statement.node))
        watch({indexed->target.array.first, indexed->value, indexed->span}, module, probed);
      for (const ir::ExprId id : expressions_of(statement)) watch_for_fault(id, module, probed);
      if (auto* branch = std::get_if<ir::If>(&statement.node)) {
        add_to(branch->then, module);
        add_to(branch->otherwise, module);
      }
      probed.push_back(std::move(statement));
    }
    block = std::move(probed);
  }

  void ask(Inquest& inquest, Conclusions& conclusions) && {
    for (Inquest::Question& lure : lures_) inquest.ask(std::move(lure));
    for (auto& [key, hazard] : hazards_) {
      const ir::VarId id = hazard.assignment.variable;
      // Almost any variable that flows can leave its range from a state at the edge, so that needs a real
      // run.
      const bool flows = std::ranges::any_of(anatomy_.flows, [&](const Anatomy::Flow& flow) {
        return std::ranges::binary_search(flow.variables, id);
      });
      const std::string owner = hazard.question.module ? anatomy_.modules[*hazard.question.module].name : "";
      conclusions.push_back(on_range(anatomy_.model[id], owner, hazard.assignment.span,
                                     inquest.ask(std::move(hazard.question)), flows));
    }
  }

 private:
  struct Hazard {
    ir::Assignment assignment;
    Inquest::Question question;
  };

  bool may_miss_or_divide_by_zero(ir::ExprId id) const {
    const ir::Expr& expr = anatomy_.model.expressions[id];
    if (!expr.range.may_fail || expr.size > largest_watched) return false;
    const auto* binary = std::get_if<ir::Binary>(&expr.node);
    const bool divides =
        binary != nullptr && (binary->op == ir::BinaryOp::Quotient || binary->op == ir::BinaryOp::Remainder);
    return (binary != nullptr && binary->op == ir::BinaryOp::Index) ||
           (divides && anatomy_.model.expressions[binary->rhs].range.contains(0)) ||
           std::ranges::any_of(operands_of(expr),
                               [&](ir::ExprId operand) { return may_miss_or_divide_by_zero(operand); });
  }

  /// This probe only steers the search, which reports every fault that it finds.
  void watch_for_fault(ir::ExprId id, std::optional<std::size_t> module, ir::Block& block) {
    if (!may_miss_or_divide_by_zero(id)) return;
    ir::ExprPool& pool = anatomy_.model.expressions;
    const ir::Sight sight{anatomy_.add_site(), pool.negation(ir::Definedness(pool).of(id))};
    block.push_back({ir::Probe{sight.site, {sight.condition}}});
    lures_.push_back({.wish = {sight}, .module = module, .is_hazard = true});
  }

  void watch(const ir::Assignment& assignment, std::optional<std::size_t> module, ir::Block& block) {
    const ir::Variable& variable = anatomy_.model[assignment.variable];
    if (!assignment.span.source || variable.name.empty() || variable.role == ir::Role::Hidden) return;
    const std::optional<ir::ExprId> leaves = misfit(anatomy_.model, assignment.variable, assignment.value);
    if (!leaves) return;
    const ir::SiteId site = anatomy_.add_site();
    block.push_back({ir::Probe{site, {*leaves}}});
    const std::tuple key(variable.name.substr(0, variable.name.find('[')), assignment.span.source->name,
                         assignment.span.begin);
    hazards_.try_emplace(key, Hazard{assignment, {.module = module, .is_hazard = true}})
        .first->second.question.wish.push_back({site, *leaves});
  }

  Anatomy& anatomy_;
  std::vector<Inquest::Question> lures_;
  std::map<std::tuple<std::string, std::string, std::size_t>, Hazard> hazards_;
};

}  // namespace

std::optional<ir::ExprId> misfit(ir::Model& model, ir::VarId variable, ir::ExprId value) {
  ir::ExprPool& pool = model.expressions;
  const ir::Variable& target = model[variable];
  const ir::Range& range = target.range;
  const double widest = target.type == ir::Type::Int ? ir::max_int : std::numeric_limits<float>::max();
  if (range.contains(pool[value].range) || range.contains({-widest, widest})) return std::nullopt;
  return pool.either(pool.binary(ir::BinaryOp::Less, value, pool.constant(target.type, range.low)),
                     pool.binary(ir::BinaryOp::Less, pool.constant(target.type, range.high), value));
}

Conclusion on_range(const ir::Variable& variable, const std::string& owner, const Span& span,
                    const Inquest::Question* leaves, bool needs_run) {
  std::vector subjects{variable.name.substr(0, variable.name.find('['))};
  if (!owner.empty()) subjects.push_back(owner);
  const std::string claim =
      fmt::format("'{}' can leave its range [{}, {}]", subjects.front(), variable.spell(variable.range.low),
                  variable.spell(variable.range.high));
  return [=](Findings& findings) {
    if (leaves->answer < (needs_run ? Answer::Seen : Answer::Undecided)) return;
    if (leaves->answer < Answer::Possible) {
      findings.push_back(undecided(subjects, span, claim));
      return;
    }
    findings.push_back({"range", leaves->answer == Answer::Seen ? error : warning, subjects, span,
                        fmt::format("{}: {}", claim, leaves->evidence()), "", leaves->witness});
  };
}

void ask_of_ranges(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions) {
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> modules;
  for (std::size_t i = 0; i < anatomy.modules.size(); ++i)
    modules[{anatomy.modules[i].name, anatomy.modules[i].span.begin}] = i;
  RangeProbes probes(anatomy);
  for (ir::Procedure& procedure : anatomy.model.procedures) {
    const auto module = modules.find({procedure.name, procedure.span.begin});
    probes.add_to(procedure.body, module != modules.end() ? std::optional(module->second) : std::nullopt);
  }
  std::move(probes).ask(inquest, conclusions);
  if (!anatomy.errors.empty()) return;
  conclusions.emplace_back([&inquest](Findings& findings) {
    for (const reach::Faults::Fault& fault : inquest.faults().all()) {
      const Span& span = fault.error.span;
      const auto is_there = [&](const Finding& f) {
        return f.kind == "range" && f.span.source == span.source && f.span.begin == span.begin;
      };
      if (std::ranges::none_of(findings, is_there))
        findings.push_back(
            {"fault",
             error,
             {},
             span,
             fmt::format("a run faults here in tick {}: {}", fault.steps, fault.error.what())});
    }
  });
}

}  // namespace assay::review
