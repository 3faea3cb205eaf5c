#include "kernel/front/word/inference.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/word/directory.h"
#include "kernel/front/word/initial_values.h"

namespace assay::word {
namespace {

using Views = std::set<std::string_view>;
using Kind = Expression::Kind;

void for_each_block(const Specification& specification, const std::function<void(const Block&)>& visit) {
  for (const Module& module : specification.modules) visit(module.body);
  for (const Mode& mode : specification.modes) {
    visit(mode.entry);
    visit(mode.exit);
    for (const Task& task : mode.tasks) visit(task.body);
    for (const Transition& transition : mode.transitions) visit(transition.action);
  }
}

/// Calls `visit` on each expression of the modes and modules, and on all of its subexpressions.
void for_each_expression(const Specification& specification,
                         const std::function<void(const Expression&)>& visit) {
  const auto visit_any = [&](const std::optional<Expression>& expression) {
    if (expression) for_each_part(*expression, visit);
  };
  for_each_block(specification, [&](const Block& block) {
    for_each_statement(block, [&](const Statement& statement) {
      for (const Expression& expression : statement.expressions) for_each_part(expression, visit);
    });
  });
  for (const Module& module : specification.modules) visit_any(module.precondition);
  for (const Mode& mode : specification.modes) {
    visit_any(mode.guard);
    for (const Task& task : mode.tasks) visit_any(task.period);
    for (const Transition& transition : mode.transitions) visit_any(transition.condition);
  }
}

Views names_in(const Expression& expression) {
  Views names;
  for_each_part(expression, [&](const Expression& part) {
    if (part.kind == Kind::Name) names.insert(part.span.text());
  });
  return names;
}

/// Returns the names that guards compare with an assigned variable, such as ES_SLOW in `ES == ES_SLOW`.
Views mode_codes(const std::vector<Mode>& modes, const Views& written) {
  Views codes;
  for (const Mode& mode : modes) {
    if (!mode.guard) continue;
    for_each_part(*mode.guard, [&](const Expression& part) {
      if (part.kind != Kind::Chain || part.marks.front().text() != "==") return;
      for (const std::size_t side : {0U, 1U}) {
        if (part.operands[side].kind == Kind::Name && written.contains(part.operands[1 - side].span.text()))
          codes.insert(part.operands[side].span.text());
      }
    });
  }
  return codes;
}

/// Returns the names that are used in durations, counts and ranges, which must be constant in .req.
Views names_needed_early(const Specification& specification) {
  Views names;
  for_each_expression(specification, [&](const Expression& part) {
    const auto calls = [&](std::string_view function, std::size_t arguments) {
      return part.kind == Kind::Call && part.marks.front().text() == function &&
             part.operands.size() == arguments;
    };
    if (part.kind == Kind::Duration || calls("duration", 3)) names.merge(names_in(part.operands.front()));
    if (calls("last", 2)) names.merge(names_in(part.operands.back()));
  });
  for (const Entry& entry : specification.dictionary.entries) {
    if (entry.min) names.merge(names_in(*entry.min));
    if (entry.max) names.merge(names_in(*entry.max));
  }
  return names;
}

void settle_kinds(Specification& specification) {
  Views written;
  for_each_block(specification, [&](const Block& block) {
    for_each_statement(block, [&](const Statement& statement) {
      if (statement.kind == Statement::Kind::Assign) written.insert(target_of(statement));
    });
  });
  const Views codes = mode_codes(specification.modes, written);
  const Views needed_early = names_needed_early(specification);
  for (Entry& entry : specification.dictionary.entries) {
    const std::string_view name = entry.name.text();
    if (entry.kind == Entry::Kind::Input || !entry.initial || written.contains(name)) continue;
    if (codes.contains(name) || name == "pi" ||
        (entry.kind == Entry::Kind::Unsaid && needed_early.contains(name)))
      entry.kind = Entry::Kind::Constant;
  }
}

/// Identifies modes by evaluating their guards.
class ModeFinder {
 public:
  explicit ModeFinder(const Specification& specification)
      : specification_(specification),
        modes_(specification.modes),
        modules_(specification.modules),
        initial_(initial_values(specification.dictionary)) {
    for (const Entry& entry : specification.dictionary.entries) {
      types_[entry.name.text()] = entry.type;
      if (const auto value = initial_.find(entry.name.text());
          value != initial_.end() && entry.kind == Entry::Kind::Constant)
        constants_.insert(*value);
    }
    for (const Mode& mode : specification.modes)
      guarded_names_.push_back(mode.guard ? names_in(*mode.guard) : Views{});
  }

  std::size_t initial_mode() const {
    const std::vector<Span>& named = specification_.initial_names;
    for (const Span& name : named) {
      if (modes_.require(name) != modes_.require(named.front()))
        reject(name, fmt::format("another mode is said to be initial at {}", locate(named.front())));
    }
    if (!named.empty()) return modes_.require(named.front());
    if (specification_.modes.size() == 1) return 0;

    Places found = modes_where([&](std::size_t mode) { return has_guard(mode) && may_hold(mode, initial_); });
    if (found.empty()) found = modes_where([&](std::size_t mode) { return !has_guard(mode); });
    if (found.size() == 1) return found.front();
    reject(specification_.modes[found.empty() ? 0 : found[1]].title,
           found.empty() ? "the initial values satisfy the guard of no mode"
                         : fmt::format("the initial mode could be {}", either_of(found)),
           specification_.dictionary.entries.empty()
               ? "give the data dictionary too"
               : "mend the initial values, or name it after 'Initial Mode:'");
  }

  std::size_t target_of(const Transition& transition) const {
    if (transition.target_name) return modes_.require(*transition.target_name);
    Effect effect{constants_};
    run(transition.action, effect);
    const auto is_written = [&](std::string_view name) { return effect.written.contains(name); };
    const Places found = modes_where([&](std::size_t mode) {
      return std::ranges::any_of(guarded_names_[mode], is_written) && may_hold(mode, effect.known);
    });
    if (found.size() == 1) return found.front();
    reject(transition.action_span,
           found.empty() ? "this transition has no target, and its action makes the guard of no mode true"
                         : fmt::format("this transition could lead to {}", either_of(found)),
           "name the mode after 'Target:'");
  }

 private:
  using Places = std::vector<std::size_t>;

  struct Effect {
    Knowledge known;
    Views written;
  };

  bool has_guard(std::size_t mode) const { return specification_.modes[mode].guard.has_value(); }

  bool may_hold(std::size_t mode, const Knowledge& known) const {
    const std::optional<Value> value = evaluate(*specification_.modes[mode].guard, known);
    return !value || value->number != 0;
  }

  Places modes_where(const std::function<bool(std::size_t)>& is_wanted) const {
    Places places;
    for (std::size_t mode = 0; mode < specification_.modes.size(); ++mode) {
      if (is_wanted(mode)) places.push_back(mode);
    }
    return places;
  }

  std::string either_of(const Places& places) const {
    const auto name = [&](std::size_t i) { return specification_.modes[places[i]].name; };
    return fmt::format("{} or {}{}", name(0), name(1), places.size() > 2 ? ", among others" : "");
  }

  void run(const Block& action, Effect& effect) const {
    for (const Statement& statement : action) {
      const bool is_plain = statement.kind == Statement::Kind::Assign && statement.op.empty() &&
                            statement.expressions.front().kind == Kind::Name;
      const std::optional<Value> value =
          is_plain ? evaluate(statement.expressions.back(), effect.known) : std::nullopt;
      for (const std::string_view name : names_written_by(statement)) {
        effect.written.insert(name);
        effect.known.erase(name);
        if (value)
          effect.known.emplace(
              name, types_.contains(name) ? value->stored_in(types_.at(name)) : Value{value->number, false});
      }
    }
  }

  Views names_written_by(const Statement& first) const {
    Views names;
    std::set<std::size_t> called;
    for (std::vector<const Statement*> open{&first}; !open.empty();) {
      const Statement& statement = *open.back();
      open.pop_back();
      const auto add = [&](const Block& block) {
        for (const Statement& inner : block) open.push_back(&inner);
      };
      std::ranges::for_each(statement.blocks, add);
      if (statement.kind == Statement::Kind::Assign) names.insert(word::target_of(statement));
      if (statement.kind != Statement::Kind::Call) continue;
      if (const auto module = modules_.find(statement.span.text()); module && called.insert(*module).second)
        add(specification_.modules[*module].body);
    }
    return names;
  }

  const Specification& specification_;
  Directory modes_, modules_;
  Knowledge initial_, constants_;
  std::map<std::string_view, DataType> types_;
  std::vector<Views> guarded_names_;  ///< For each mode, the names that its guard reads.
};

}  // namespace

void infer(Specification& specification, Troubles& troubles) {
  settle_kinds(specification);
  if (specification.modes.empty() && specification.initial_names.empty()) return;
  const ModeFinder finder(specification);
  troubles.attempt([&] { specification.initial = finder.initial_mode(); });
  for (Mode& mode : specification.modes) {
    for (Transition& transition : mode.transitions)
      troubles.attempt([&] { transition.target = finder.target_of(transition); });
  }
}

}  // namespace assay::word
