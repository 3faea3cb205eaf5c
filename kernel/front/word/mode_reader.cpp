#include "kernel/front/word/mode_reader.h"

#include <algorithm>

namespace assay::word {
namespace {

using Fields = std::vector<Field>;

bool has(const Fields& fields, Key key) { return std::ranges::count(fields, key, &Field::key) > 0; }

bool has_only_comments(const Block& block) {
  return std::ranges::all_of(block, [](const Statement& s) { return s.kind == Statement::Kind::Comment; });
}

struct Sorted {
  Fields own;
  std::vector<Fields> transitions;
};

/// Separates the fields of each transition from those of the mode itself. AeroReq's template has no keyword
/// that begins a transition, so a priority or a repeated keyword also begins one.
Sorted sort_out(std::span<const Field> fields) {
  Sorted sorted;
  bool is_in_transitions = false;
  for (const Field& field : fields) {
    if (is_among(field.key, {Key::Transitions, Key::Transition})) {
      is_in_transitions = true;
      sorted.transitions.push_back(field.key == Key::Transition ? Fields{field} : Fields{});
    } else if (is_among(field.key, {Key::Priority, Key::Weight, Key::Condition, Key::Action, Key::Target}) ||
               (is_in_transitions && field.key == Key::Description)) {
      const auto is_full = [&](const Fields& last) {
        return has(last, field.key) ||
               (field.key == Key::Priority && has(last, Key::Condition) && !has(last, Key::Transition));
      };
      if (!is_in_transitions || is_full(sorted.transitions.back())) sorted.transitions.emplace_back();
      is_in_transitions = true;
      sorted.transitions.back().push_back(field);
    } else {
      is_in_transitions = is_in_transitions && is_among(field.key, {Key::Prose, Key::Waive});
      sorted.own.push_back(field);
    }
  }
  return sorted;
}

void read_transition(const Fields& fields, FieldReader& reader, Mode& mode) {
  Transition transition;
  std::optional<Span> first;
  bool is_whole = true;
  reader.read(fields, transition.remarks, [&](const Field& field) {
    if (!first) first = transition.action_span = span_of(field);
    is_whole &= reader.troubles().attempt([&] {
      switch (field.key) {
        case Key::Priority: transition.priority = reader.value_of(field, transition.remarks); break;
        case Key::Weight: transition.weight = reader.value_of(field, transition.remarks); break;
        case Key::Condition: transition.condition = reader.value_of(field, transition.remarks); break;
        case Key::Target: transition.target_name = span_of(field.lines.front()); break;
        default: transition.action = reader.block_of(field); transition.action_span = span_of(field);
      }
    });
  });
  if (first && is_whole && transition.condition) {
    mode.transitions.push_back(std::move(transition));
    return;
  }
  append(mode.remarks.comments, std::move(transition.remarks.comments));
  std::ranges::move(transition.remarks.marks, std::back_inserter(mode.remarks.marks));
  if (first && is_whole)
    reader.troubles().add(*first, "this transition has no condition",
                          "write true for always; a 'Priority' begins the next transition");
}

/// The code of a period follows it in the same field, or is in a procedure before or after it.
void read_period(const Field& field, FieldReader& reader, std::vector<Task>& tasks) {
  CodeParser parser = reader.parser_of(field);
  Task task{span_of(field), true};
  const Span first = parser.here();
  const bool went_well = reader.troubles().attempt([&] {
    parser.accept("every");
    if (!parser.accept("tick")) task.period = parser.period();
    if (parser.accept("offset")) task.offset = parser.period();
  });
  if (!went_well) parser.skip_line(first);
  task.body = parser.statements();
  if (has_only_comments(task.body) && !tasks.empty() && !tasks.back().is_timed) {
    append(task.body, std::move(tasks.back().body));
    tasks.pop_back();
  }
  tasks.push_back(std::move(task));
}

void read_procedure(const Field& field, FieldReader& reader, std::vector<Task>& tasks) {
  if (tasks.empty() || !has_only_comments(tasks.back().body)) tasks.push_back({span_of(field)});
  append(tasks.back().body, reader.block_of(field));
}

}  // namespace

void read_mode(std::span<const Field> fields, FieldReader& reader, Mode& mode) {
  const Sorted sorted = sort_out(fields);
  reader.read(sorted.own, mode.remarks, [&](const Field& field) {
    switch (field.key) {
      case Key::Id: break;  // Nothing refers to a mode by its id.
      case Key::Guard: mode.guard = reader.value_of(field, mode.remarks); break;
      case Key::Entry: mode.entry = reader.block_of(field); break;
      case Key::Exit: mode.exit = reader.block_of(field); break;
      case Key::Period: read_period(field, reader, mode.tasks); break;
      case Key::Procedure:
      case Key::Body: read_procedure(field, reader, mode.tasks); break;
      default: reject_misplaced(field, "module");
    }
  });
  for (const Fields& transition : sorted.transitions) read_transition(transition, reader, mode);
}

}  // namespace assay::word
