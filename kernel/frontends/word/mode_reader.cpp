#include "kernel/frontends/word/mode_reader.h"

#include <algorithm>

namespace assay::word {
namespace {

using TemplateFields = std::vector<TemplateField>;

bool has_field(const TemplateFields& fields, Keyword key) {
  return std::ranges::count(fields, key, &TemplateField::key) > 0;
}

bool has_only_comments(const CodeBlock& block) {
  return std::ranges::all_of(block,
                             [](const CodeStatement& s) { return s.kind == CodeStatement::Kind::Comment; });
}

struct ModeFields {
  TemplateFields own;
  std::vector<TemplateFields> transitions;
};

/// Separates the fields of each transition from those of the mode itself. A document need not begin each
/// transition with the keyword "Transition", so a priority or a repeated keyword also begins one.
ModeFields group_fields(std::span<const TemplateField> fields) {
  ModeFields grouped;
  bool is_in_transitions = false;
  for (const TemplateField& field : fields) {
    if (is_among(field.key, {Keyword::Transitions, Keyword::Transition})) {
      is_in_transitions = true;
      grouped.transitions.push_back(field.key == Keyword::Transition ? TemplateFields{field}
                                                                     : TemplateFields{});
    } else if (is_among(field.key, {Keyword::Priority, Keyword::Weight, Keyword::Condition, Keyword::Action,
                                    Keyword::Target}) ||
               (is_in_transitions && field.key == Keyword::Description)) {
      const auto begins_next = [&](const TemplateFields& last) {
        return has_field(last, field.key) ||
               (field.key == Keyword::Priority && has_field(last, Keyword::Condition) &&
                !has_field(last, Keyword::Transition));
      };
      if (!is_in_transitions || begins_next(grouped.transitions.back())) grouped.transitions.emplace_back();
      is_in_transitions = true;
      grouped.transitions.back().push_back(field);
    } else {
      is_in_transitions = is_in_transitions && is_among(field.key, {Keyword::Prose, Keyword::Waive});
      grouped.own.push_back(field);
    }
  }
  return grouped;
}

void read_transition(const TemplateFields& fields, FieldReader& reader, WordMode& mode) {
  WordTransition transition;
  std::optional<Span> first;
  bool is_valid = true;
  reader.read(fields, transition.annotations, [&](const TemplateField& field) {
    if (!first) first = transition.action_span = span_of(field);
    is_valid &= reader.errors().attempt([&] {
      switch (field.key) {
        case Keyword::Priority:
          transition.priority = reader.parse_expression(field, transition.annotations);
          break;
        case Keyword::Weight:
          transition.weight = reader.parse_expression(field, transition.annotations);
          break;
        case Keyword::Condition:
          transition.condition = reader.parse_expression(field, transition.annotations);
          break;
        case Keyword::Target: transition.target_name = span_of(field.lines.front()); break;
        default: transition.action = reader.parse_block(field); transition.action_span = span_of(field);
      }
    });
  });
  if (first && is_valid && transition.condition) {
    mode.transitions.push_back(std::move(transition));
    return;
  }
  append(mode.annotations.comments, std::move(transition.annotations.comments));
  std::ranges::move(transition.annotations.marks, std::back_inserter(mode.annotations.marks));
  if (first && is_valid)
    reader.errors().add(*first, "this transition has no condition",
                        "write true for always; a 'Priority' begins the next transition");
}

/// Reads a "Period" field, which begins a periodic task. The task's code follows the period in the same
/// field, or is in a "Procedure" field before or after it.
void read_period(const TemplateField& field, FieldReader& reader, std::vector<WordTask>& tasks) {
  CodeParser parser = reader.make_parser(field);
  WordTask task{span_of(field), true};
  const Span first = parser.next_span();
  const bool succeeded = reader.errors().attempt([&] {
    parser.accept("every");
    if (!parser.accept("tick")) task.period = parser.period();
    if (parser.accept("offset")) task.offset = parser.period();
  });
  if (!succeeded) parser.skip_line(first);
  task.body = parser.statements();
  if (has_only_comments(task.body) && !tasks.empty() && !tasks.back().has_period_field) {
    append(task.body, std::move(tasks.back().body));
    tasks.pop_back();
  }
  tasks.push_back(std::move(task));
}

void read_procedure(const TemplateField& field, FieldReader& reader, std::vector<WordTask>& tasks) {
  if (tasks.empty() || !has_only_comments(tasks.back().body)) tasks.push_back({span_of(field)});
  append(tasks.back().body, reader.parse_block(field));
}

}  // namespace

void read_mode(std::span<const TemplateField> fields, FieldReader& reader, WordMode& mode) {
  const ModeFields grouped = group_fields(fields);
  reader.read(grouped.own, mode.annotations, [&](const TemplateField& field) {
    switch (field.key) {
      case Keyword::Id: break;  // Nothing refers to a mode by its id.
      case Keyword::Guard: mode.guard = reader.parse_expression(field, mode.annotations); break;
      case Keyword::Entry: mode.entry = reader.parse_block(field); break;
      case Keyword::Exit: mode.exit = reader.parse_block(field); break;
      case Keyword::Period: read_period(field, reader, mode.tasks); break;
      case Keyword::Procedure:
      case Keyword::Body: read_procedure(field, reader, mode.tasks); break;
      default: reject_misplaced(field, "module");
    }
  });
  for (const TemplateFields& transition : grouped.transitions) read_transition(transition, reader, mode);
}

}  // namespace assay::word
