// The translation of an expression may come with *caveats*. One kind is a guess about what the author meant,
// which becomes a `// review` comment (see review_marks.h). The other is a call of an unknown function. The
// statement with that call is preceded by `assert false;`, so that a run which gets there ends in a fault.

#include "kernel/frontends/word/behaviour.h"

#include <fmt/format.h>

#include <utility>

namespace assay::word {
namespace {

using CodeStatementKind = CodeStatement::Kind;

class BehaviourWriter {
 public:
  BehaviourWriter(const WordSpecification& specification, TermTranslator& terms, TranslationErrors& errors)
      : specification_(specification), modules_(specification.modules), terms_(terms), errors_(errors) {}

  ReqListing write() && {
    for (std::size_t i = 0; i < specification_.modes.size(); ++i)
      write_mode(specification_.modes[i], i == specification_.initial);
    for (const WordModule& module : specification_.modules) write_module(module);
    return std::move(out_);
  }

 private:
  /// Runs `translate_item` and records its errors. It discards leftover caveats, so that they are not
  /// attached to the next item.
  bool attempt(const std::function<void()>& translate_item) {
    const bool succeeded = errors_.attempt(translate_item);
    terms_.take_caveats();
    return succeeded;
  }

  /// Translates an expression outside a statement. No `assert false` can precede it there, so an unknown
  /// function is an error.
  std::string translate_outside_statement(const Expression& expression, ScalarType type) {
    const ReqTerm term = terms_.convert(terms_.translate(expression), type);
    for (const ReviewMark& guess : terms_.take_guesses()) out_.mark(guess);
    return term.text;
  }

  void write_mode(const WordMode& mode, bool is_initial) {
    out_.empty_line();
    out_.annotations(mode.annotations);
    out_.line(fmt::format("{}mode {} {{", is_initial ? "initial " : "", mode.name), mode.title);
    out_.indent();
    if (mode.guard) {
      attempt([&] {
        const std::string guard = translate_outside_statement(*mode.guard, ScalarType::Bool);
        if (guard != "true") out_.line(fmt::format("guard {};", guard), mode.guard->span);
      });
    }
    if (!mode.entry.empty()) write_braced("entry", mode.entry, mode.title);
    if (!mode.exit.empty()) write_braced("exit", mode.exit, mode.title);
    for (const WordTask& task : mode.tasks) attempt([&] { write_task(task, mode); });
    for (const WordTransition& transition : mode.transitions) attempt([&] { write_transition(transition); });
    out_.outdent();
    out_.line("}", mode.title);
  }

  void write_task(const WordTask& task, const WordMode& mode) {
    std::string head =
        "every " + (task.period ? translate_outside_statement(*task.period, ScalarType::Double) : "tick");
    if (task.offset) head += " offset " + translate_outside_statement(*task.offset, ScalarType::Double);
    if (!task.has_period_field)
      out_.mark({ReviewMark::translation, mode.name,
                 "this procedure has no period, and is taken to run in every tick", task.span});
    write_braced(head, task.body, task.span);
  }

  void write_transition(const WordTransition& transition) {
    std::string head;
    if (transition.priority)
      head += fmt::format("priority {} ", translate_outside_statement(*transition.priority, ScalarType::Int));
    if (transition.weight)
      head += fmt::format("weight {} ", translate_outside_statement(*transition.weight, ScalarType::Double));
    const std::string condition = translate_outside_statement(*transition.condition, ScalarType::Bool);
    out_.annotations(transition.annotations);
    if (!transition.target) return;
    head += "to " + specification_.modes[*transition.target].name;
    if (condition != "true") head += " when " + condition;
    if (transition.action.empty()) {
      out_.line(head + ';', transition.condition->span);
    } else {
      write_braced(head + " do", transition.action, transition.condition->span);
    }
  }

  void write_module(const WordModule& module) {
    out_.empty_line();
    if (module.id) out_.line("// ID " + escape_comment(module.id->text()), *module.id);
    std::string precondition = "true";
    if (module.precondition)
      attempt([&] { precondition = translate_outside_statement(*module.precondition, ScalarType::Bool); });
    out_.annotations(module.annotations);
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

  void write_braced(const std::string& head, const CodeBlock& block, const Span& origin) {
    out_.line(head + " {", origin);
    write_block(block);
    out_.line("}", origin);
  }

  void write_block(const CodeBlock& block) {
    out_.indent();
    for (const CodeStatement& statement : block) {
      if (statement.kind == CodeStatementKind::Comment) {
        out_.comment(statement.span);
      } else if (statement.kind == CodeStatementKind::If) {
        write_conditional(statement);
      } else {
        attempt([&] {
          const std::string text = simple_statement(statement);
          write_caveats(terms_.take_caveats());
          out_.line(text, statement.span);
        });
      }
    }
    out_.outdent();
  }

  void write_caveats(const TermTranslator::Caveats& caveats) {
    for (const ReviewMark& guess : caveats.guesses) out_.mark(guess);
    for (const Span& name : caveats.unknown_functions) {
      out_.mark({ReviewMark::translation, enclosing_section_name(name),
                 fmt::format("the meaning of '{}' is not known, so a run faults here", name.text()), name});
    }
    if (!caveats.unknown_functions.empty()) out_.line("assert false;", caveats.unknown_functions.front());
  }

  void write_conditional(const CodeStatement& statement) {
    std::vector<std::string> conditions;
    for (const Expression& condition : statement.expressions)
      errors_.attempt([&] { conditions.push_back(as_bool(terms_.translate(condition)).text); });
    write_caveats(terms_.take_caveats());
    if (conditions.size() < statement.expressions.size()) {
      ReqListing kept = std::exchange(out_, {});  // Its branches are still translated, to find their errors.
      for (const CodeBlock& branch : statement.blocks) write_block(branch);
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

  std::string simple_statement(const CodeStatement& statement) {
    if (statement.kind == CodeStatementKind::Call)
      return fmt::format("call {};", specification_.modules[modules_.require(statement.span)].name);
    if (statement.kind == CodeStatementKind::Assert)
      return fmt::format("assert {};", as_bool(terms_.translate(statement.expressions.front())).text);

    const ReqTerm target = terms_.translate(statement.expressions.front());
    ReqTerm value = terms_.translate(statement.expressions.back());
    if (!statement.op.empty()) {
      // `x += e` is kept if .req has that operator and the result needs no conversion. Otherwise it is
      // written out as `x = x + e`, with the conversion.
      const bool is_in_req = statement.op.find_first_of("+-*/") == 0;
      const bool stays_integer =
          target.type == ScalarType::Int && !is_real(value.type) && !value.is_real_in_c;
      if (is_in_req && (is_real(target.type) || stays_integer))
        return fmt::format("{} {}= {};", target.text, statement.op, as_number(std::move(value)).text);
      value = apply_infix(statement.op, target, std::move(value));
    }
    return fmt::format("{} = {};", target.text, terms_.convert(std::move(value), target.type).text);
  }

  const WordSpecification& specification_;
  SectionIndex modules_;
  TermTranslator& terms_;
  TranslationErrors& errors_;
  ReqListing out_;
};

}  // namespace

ReqListing write_behaviour(const WordSpecification& specification, TermTranslator& terms,
                           TranslationErrors& errors) {
  return BehaviourWriter(specification, terms, errors).write();
}

}  // namespace assay::word
