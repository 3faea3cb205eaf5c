#include "kernel/frontends/word/inference.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/word/initial_values.h"
#include "kernel/frontends/word/section_index.h"

namespace assay::word {
namespace {

using NameViews = std::set<std::string_view>;
using ExpressionKind = Expression::Kind;

void for_each_block(const WordSpecification& specification,
                    const std::function<void(const CodeBlock&)>& visit) {
  for (const WordModule& module : specification.modules) visit(module.body);
  for (const WordMode& mode : specification.modes) {
    visit(mode.entry);
    visit(mode.exit);
    for (const WordTask& task : mode.tasks) visit(task.body);
    for (const WordTransition& transition : mode.transitions) visit(transition.action);
  }
}

/// Calls `visit` on each expression of the modes and modules, and on all of its subexpressions.
void for_each_expression(const WordSpecification& specification,
                         const std::function<void(const Expression&)>& visit) {
  const auto visit_any = [&](const std::optional<Expression>& expression) {
    if (expression) for_each_subexpression(*expression, visit);
  };
  for_each_block(specification, [&](const CodeBlock& block) {
    for_each_statement(block, [&](const CodeStatement& statement) {
      for (const Expression& expression : statement.expressions) for_each_subexpression(expression, visit);
    });
  });
  for (const WordModule& module : specification.modules) visit_any(module.precondition);
  for (const WordMode& mode : specification.modes) {
    visit_any(mode.guard);
    for (const WordTask& task : mode.tasks) visit_any(task.period);
    for (const WordTransition& transition : mode.transitions) visit_any(transition.condition);
  }
}

NameViews names_in(const Expression& expression) {
  NameViews names;
  for_each_subexpression(expression, [&](const Expression& part) {
    if (part.kind == ExpressionKind::Name) names.insert(part.span.text());
  });
  return names;
}

/// Documents often keep the active mode in a variable, and have a name for each of its values. This returns
/// those names: the ones that guards compare with an assigned variable, such as ES_SLOW in `ES == ES_SLOW`.
NameViews mode_codes(const std::vector<WordMode>& modes, const NameViews& written) {
  NameViews codes;
  for (const WordMode& mode : modes) {
    if (!mode.guard) continue;
    for_each_subexpression(*mode.guard, [&](const Expression& part) {
      if (part.kind != ExpressionKind::Chain || part.tokens.front().text() != "==") return;
      for (const std::size_t side : {0U, 1U}) {
        if (part.operands[side].kind == ExpressionKind::Name &&
            written.contains(part.operands[1 - side].span.text()))
          codes.insert(part.operands[side].span.text());
      }
    });
  }
  return codes;
}

/// Returns the names that are used in durations, counts and ranges, which must be constant in .req.
NameViews names_required_constant(const WordSpecification& specification) {
  NameViews names;
  for_each_expression(specification, [&](const Expression& part) {
    const auto calls = [&](std::string_view function, std::size_t arguments) {
      return part.kind == ExpressionKind::Call && part.tokens.front().text() == function &&
             part.operands.size() == arguments;
    };
    if (part.kind == ExpressionKind::Duration || calls("duration", 3))
      names.merge(names_in(part.operands.front()));
    if (calls("last", 2)) names.merge(names_in(part.operands.back()));
  });
  for (const DictionaryEntry& entry : specification.dictionary.entries) {
    if (entry.min) names.merge(names_in(*entry.min));
    if (entry.max) names.merge(names_in(*entry.max));
  }
  return names;
}

void infer_constants(WordSpecification& specification) {
  NameViews written;
  for_each_block(specification, [&](const CodeBlock& block) {
    for_each_statement(block, [&](const CodeStatement& statement) {
      if (statement.kind == CodeStatement::Kind::Assign) written.insert(assigned_variable(statement));
    });
  });
  const NameViews codes = mode_codes(specification.modes, written);
  const NameViews required_constant = names_required_constant(specification);
  for (DictionaryEntry& entry : specification.dictionary.entries) {
    const std::string_view name = entry.name.text();
    if (entry.kind == DictionaryEntry::Kind::Input || !entry.initial || written.contains(name)) continue;
    if (codes.contains(name) || name == "pi" ||
        (entry.kind == DictionaryEntry::Kind::Unspecified && required_constant.contains(name)))
      entry.kind = DictionaryEntry::Kind::Constant;
  }
}

/// Identifies modes by evaluating their guards. A mode's guard is the condition that holds while it is
/// active. So the initial mode is the one whose guard the initial values satisfy, and a transition leads to
/// the mode whose guard its action makes true.
class ModeFinder {
 public:
  explicit ModeFinder(const WordSpecification& specification)
      : specification_(specification),
        modes_(specification.modes),
        modules_(specification.modules),
        initial_(initial_values(specification.dictionary)) {
    for (const DictionaryEntry& entry : specification.dictionary.entries) {
      types_[entry.name.text()] = entry.type;
      if (const auto value = initial_.find(entry.name.text());
          value != initial_.end() && entry.kind == DictionaryEntry::Kind::Constant)
        constants_.insert(*value);
    }
    for (const WordMode& mode : specification.modes)
      names_in_guards_.push_back(mode.guard ? names_in(*mode.guard) : NameViews{});
  }

  std::size_t initial_mode() const {
    const std::vector<Span>& named = specification_.initial_names;
    for (const Span& name : named) {
      if (modes_.require(name) != modes_.require(named.front()))
        reject(name, fmt::format("another mode is said to be initial at {}", format_location(named.front())));
    }
    if (!named.empty()) return modes_.require(named.front());
    if (specification_.modes.size() == 1) return 0;

    ModeIndices found =
        modes_where([&](std::size_t mode) { return has_guard(mode) && may_hold(mode, initial_); });
    if (found.empty()) found = modes_where([&](std::size_t mode) { return !has_guard(mode); });
    if (found.size() == 1) return found.front();
    reject(specification_.modes[found.empty() ? 0 : found[1]].title,
           found.empty() ? "the initial values satisfy the guard of no mode"
                         : fmt::format("the initial mode could be {}", format_alternatives(found)),
           specification_.dictionary.entries.empty()
               ? "give the data dictionary too"
               : "mend the initial values, or name it after 'Initial Mode:'");
  }

  std::size_t target_of(const WordTransition& transition) const {
    if (transition.target_name) return modes_.require(*transition.target_name);
    Effect effect{constants_};
    apply_action(transition.action, effect);
    const auto is_written = [&](std::string_view name) { return effect.written.contains(name); };
    const ModeIndices found = modes_where([&](std::size_t mode) {
      return std::ranges::any_of(names_in_guards_[mode], is_written) && may_hold(mode, effect.known);
    });
    if (found.size() == 1) return found.front();
    reject(transition.action_span,
           found.empty() ? "this transition has no target, and its action makes the guard of no mode true"
                         : fmt::format("this transition could lead to {}", format_alternatives(found)),
           "name the mode after 'Target:'");
  }

 private:
  using ModeIndices = std::vector<std::size_t>;

  /// What is known after a transition's action: the values that are certain, and all names that it may write.
  struct Effect {
    KnownValues known;
    NameViews written;
  };

  bool has_guard(std::size_t mode) const { return specification_.modes[mode].guard.has_value(); }

  bool may_hold(std::size_t mode, const KnownValues& known) const {
    const std::optional<FoldedValue> value = evaluate(*specification_.modes[mode].guard, known);
    return !value || value->number != 0;
  }

  ModeIndices modes_where(const std::function<bool(std::size_t)>& is_wanted) const {
    ModeIndices indices;
    for (std::size_t mode = 0; mode < specification_.modes.size(); ++mode) {
      if (is_wanted(mode)) indices.push_back(mode);
    }
    return indices;
  }

  std::string format_alternatives(const ModeIndices& indices) const {
    const auto name = [&](std::size_t i) { return specification_.modes[indices[i]].name; };
    return fmt::format("{} or {}{}", name(0), name(1), indices.size() > 2 ? ", among others" : "");
  }

  void apply_action(const CodeBlock& action, Effect& effect) const {
    for (const CodeStatement& statement : action) {
      const bool is_simple_assignment = statement.kind == CodeStatement::Kind::Assign &&
                                        statement.op.empty() &&
                                        statement.expressions.front().kind == ExpressionKind::Name;
      const std::optional<FoldedValue> value =
          is_simple_assignment ? evaluate(statement.expressions.back(), effect.known) : std::nullopt;
      for (const std::string_view name : names_written_by(statement)) {
        effect.written.insert(name);
        effect.known.erase(name);
        if (value)
          effect.known.emplace(name, types_.contains(name) ? value->converted_to(types_.at(name))
                                                           : FoldedValue{value->number, false});
      }
    }
  }

  NameViews names_written_by(const CodeStatement& first) const {
    NameViews names;
    std::set<std::size_t> called;
    for (std::vector<const CodeStatement*> pending{&first}; !pending.empty();) {
      const CodeStatement& statement = *pending.back();
      pending.pop_back();
      const auto add = [&](const CodeBlock& block) {
        for (const CodeStatement& inner : block) pending.push_back(&inner);
      };
      std::ranges::for_each(statement.blocks, add);
      if (statement.kind == CodeStatement::Kind::Assign) names.insert(word::assigned_variable(statement));
      if (statement.kind != CodeStatement::Kind::Call) continue;
      if (const auto module = modules_.find(statement.span.text()); module && called.insert(*module).second)
        add(specification_.modules[*module].body);
    }
    return names;
  }

  const WordSpecification& specification_;
  SectionIndex modes_, modules_;
  KnownValues initial_, constants_;
  std::map<std::string_view, DictionaryType> types_;
  std::vector<NameViews> names_in_guards_;  ///< For each mode, the names that its guard reads.
};

}  // namespace

void infer_implicit_parts(WordSpecification& specification, TranslationErrors& errors) {
  infer_constants(specification);
  if (specification.modes.empty() && specification.initial_names.empty()) return;
  const ModeFinder finder(specification);
  errors.attempt([&] { specification.initial = finder.initial_mode(); });
  for (WordMode& mode : specification.modes) {
    for (WordTransition& transition : mode.transitions)
      errors.attempt([&] { transition.target = finder.target_of(transition); });
  }
}

}  // namespace assay::word
