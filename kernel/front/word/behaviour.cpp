#include "kernel/front/word/behaviour.h"

#include <fmt/format.h>

#include <utility>

namespace assay::word {
namespace {

using Kind = Statement::Kind;

class BehaviourWriter {
 public:
  BehaviourWriter(const Specification& specification, TermTranslator& terms, Troubles& troubles)
      : specification_(specification), modules_(specification.modules), terms_(terms), troubles_(troubles) {}

  Listing write() && {
    for (std::size_t i = 0; i < specification_.modes.size(); ++i)
      write_mode(specification_.modes[i], i == specification_.initial);
    for (const Module& module : specification_.modules) write_module(module);
    return std::move(out_);
  }

 private:
  /// Runs `item` and records its errors. It discards leftover caveats, so that they are not attached to the
  /// next item.
  bool attempt(const std::function<void()>& item) {
    const bool went_well = troubles_.attempt(item);
    terms_.take_doubts();
    return went_well;
  }

  /// Translates an expression outside a statement. No `assert false` can precede it there, so an unknown
  /// function is an error.
  std::string sure(const Expression& expression, Type type) {
    const Term term = terms_.convert(terms_.translate(expression), type);
    for (const Mark& guess : terms_.take_guesses()) out_.mark(guess);
    return term.text;
  }

  void write_mode(const Mode& mode, bool is_initial) {
    out_.empty_line();
    out_.remarks(mode.remarks);
    out_.line(fmt::format("{}mode {} {{", is_initial ? "initial " : "", mode.name), mode.title);
    out_.indent();
    if (mode.guard) {
      attempt([&] {
        const std::string guard = sure(*mode.guard, Type::Bool);
        if (guard != "true") out_.line(fmt::format("guard {};", guard), mode.guard->span);
      });
    }
    if (!mode.entry.empty()) write_braced("entry", mode.entry, mode.title);
    if (!mode.exit.empty()) write_braced("exit", mode.exit, mode.title);
    for (const Task& task : mode.tasks) attempt([&] { write_task(task, mode); });
    for (const Transition& transition : mode.transitions) attempt([&] { write_transition(transition); });
    out_.outdent();
    out_.line("}", mode.title);
  }

  void write_task(const Task& task, const Mode& mode) {
    std::string head = "every " + (task.period ? sure(*task.period, Type::Double) : "tick");
    if (task.offset) head += " offset " + sure(*task.offset, Type::Double);
    if (!task.is_timed)
      out_.mark({Mark::translation, mode.name,
                 "this procedure has no period, and is taken to run in every tick", task.span});
    write_braced(head, task.body, task.span);
  }

  void write_transition(const Transition& transition) {
    std::string head;
    if (transition.priority) head += fmt::format("priority {} ", sure(*transition.priority, Type::Int));
    if (transition.weight) head += fmt::format("weight {} ", sure(*transition.weight, Type::Double));
    const std::string condition = sure(*transition.condition, Type::Bool);
    out_.remarks(transition.remarks);
    if (!transition.target) return;
    head += "to " + specification_.modes[*transition.target].name;
    if (condition != "true") head += " when " + condition;
    if (transition.action.empty()) {
      out_.line(head + ';', transition.condition->span);
    } else {
      write_braced(head + " do", transition.action, transition.condition->span);
    }
  }

  void write_module(const Module& module) {
    out_.empty_line();
    if (module.id) out_.line("// ID " + as_plain_comment(module.id->text()), *module.id);
    std::string precondition = "true";
    if (module.precondition) attempt([&] { precondition = sure(*module.precondition, Type::Bool); });
    out_.remarks(module.remarks);
    out_.put(fmt::format("module {}(", module.name), module.title);
    write_list("in ", module.inputs, module.outputs.empty() ? "" : ";");
    write_list(module.inputs.empty() ? "out " : " out ", module.outputs, "");
    out_.put(")", module.title);
    if (precondition != "true") out_.put(" requires " + precondition, module.precondition->span, true);
    write_braced("", module.body, module.title);
  }

  void write_list(std::string_view opening, const std::vector<Span>& names, std::string_view closing) {
    for (const Span& name : names) {
      terms_.type_of(name);
      out_.put(fmt::format("{}{}{}", &name == &names.front() ? opening : " ", name.text(),
                           &name == &names.back() ? closing : ","),
               name, true);
    }
  }

  void write_braced(const std::string& head, const Block& block, const Span& origin) {
    out_.line(head + " {", origin);
    write_block(block);
    out_.line("}", origin);
  }

  void write_block(const Block& block) {
    out_.indent();
    for (const Statement& statement : block) {
      if (statement.kind == Kind::Comment) {
        out_.comment(statement.span);
      } else if (statement.kind == Kind::If) {
        write_conditional(statement);
      } else {
        attempt([&] {
          const std::string text = simple_statement(statement);
          write_doubts(terms_.take_doubts());
          out_.line(text, statement.span);
        });
      }
    }
    out_.outdent();
  }

  void write_doubts(const TermTranslator::Doubts& doubts) {
    for (const Mark& guess : doubts.guesses) out_.mark(guess);
    for (const Span& name : doubts.unknown_functions) {
      out_.mark({Mark::translation, subject_at(name),
                 fmt::format("the meaning of '{}' is not known, so a run faults here", name.text()), name});
    }
    if (!doubts.unknown_functions.empty()) out_.line("assert false;", doubts.unknown_functions.front());
  }

  void write_conditional(const Statement& statement) {
    std::vector<std::string> conditions;
    for (const Expression& condition : statement.expressions)
      troubles_.attempt([&] { conditions.push_back(as_bool(terms_.translate(condition)).text); });
    write_doubts(terms_.take_doubts());
    if (conditions.size() < statement.expressions.size()) {
      Listing kept = std::exchange(out_, {});  // Its branches are still translated, to find their errors.
      for (const Block& branch : statement.blocks) write_block(branch);
      out_ = std::move(kept);
      return;
    }
    for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
      if (i < conditions.size()) {
        out_.line(fmt::format("{}if ({}) {{", i == 0 ? "" : "} else ", conditions[i]),
                  statement.expressions[i].span);
      } else {
        out_.line("} else {", statement.span);
      }
      write_block(statement.blocks[i]);
    }
    out_.line("}", statement.span);
  }

  std::string simple_statement(const Statement& statement) {
    if (statement.kind == Kind::Call)
      return fmt::format("call {};", specification_.modules[modules_.require(statement.span)].name);
    if (statement.kind == Kind::Assert)
      return fmt::format("assert {};", as_bool(terms_.translate(statement.expressions.front())).text);

    const Term target = terms_.translate(statement.expressions.front());
    Term value = terms_.translate(statement.expressions.back());
    if (!statement.op.empty()) {
      const bool is_in_req = statement.op.find_first_of("+-*/") == 0;
      const bool stays_whole = target.type == Type::Int && !is_real(value.type) && !value.is_real_in_c;
      if (is_in_req && (is_real(target.type) || stays_whole))
        return fmt::format("{} {}= {};", target.text, statement.op, as_number(std::move(value)).text);
      value = apply_infix(statement.op, target, std::move(value));
    }
    return fmt::format("{} = {};", target.text, terms_.convert(std::move(value), target.type).text);
  }

  const Specification& specification_;
  Directory modules_;
  TermTranslator& terms_;
  Troubles& troubles_;
  Listing out_;
};

}  // namespace

Listing write_behaviour(const Specification& specification, TermTranslator& terms, Troubles& troubles) {
  return BehaviourWriter(specification, terms, troubles).write();
}

}  // namespace assay::word
