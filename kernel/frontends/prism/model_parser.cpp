// A recursive-descent parser for PRISM model files. After an error in a variable or a command of a module, it
// skips to the next semicolon, so that one pass can report several errors.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/frontends/prism/declaration_parser.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::prism {
namespace {

using syntax::Token;

constexpr auto other_model_types = std::to_array<std::string_view>(
    {"ctmdp", "pta", "pomdp", "popta", "smg", "csg", "tptg", "lts", "idtmc", "imdp"});

class ModelParser : public DeclarationParser {
 public:
  using DeclarationParser::DeclarationParser;

  ast::Model parse() {
    const Span start = next_span();
    errors_.attempt([&] {
      while (!at_end()) item();
    });
    errors_.throw_if_any();
    if (model_.modules.empty()) reject(start, "this model has no module");
    const auto is_empty = [](const ast::Module& each) {
      return each.variables.empty() && each.commands.empty();
    };
    if (model_.globals.empty() && std::ranges::all_of(model_.modules, is_empty))
      reject(start, "this model has no variable and no command");
    model_.has_nondeterminism = model_.has_nondeterminism || !time_;
    model_.time = time_.value_or(ir::Time::Discrete);
    return std::move(model_);
  }

 private:
  void item() {
    if (accept_declaration(model_.declarations)) return;
    if (next_is("dtmc") || next_is("probabilistic")) {
      model_type(ir::Time::Discrete);
    } else if (next_is("ctmc") || next_is("stochastic")) {
      model_type(ir::Time::Continuous);
    } else if (next_is("mdp") || next_is("nondeterministic")) {
      model_type(ir::Time::Discrete);
      model_.has_nondeterminism = true;
    } else if (next_is("ma")) {
      model_type(ir::Time::Continuous);
      model_.has_nondeterminism = true;
    } else if (next_is_any(other_model_types)) {
      reject(next_span(), fmt::format("models of type '{}' are not supported", peek().text),
             "assay reads dtmc, ctmc, mdp and ma");
    } else if (accept("global")) {
      model_.globals.push_back(variable());
    } else if (accept("module")) {
      model_.modules.push_back(module_definition());
    } else if (accept("rewards")) {
      model_.rewards.push_back(rewards());
    } else if (next_is("init")) {
      initial_states();
    } else if (next_is("system")) {
      system_block();
    } else {
      reject_expected("a declaration or a module",
                      did_you_mean(peek().text, {"const", "ctmc", "dtmc", "formula", "global", "label",
                                                 "module", "rewards"}));
    }
  }

  void model_type(ir::Time time) {
    if (time_) reject(next_span(), "the type of the model is stated twice");
    take();
    time_ = time;
  }

  void initial_states() {
    if (model_.initial_states) reject(next_span(), "a model can have only one init block");
    take();
    model_.initial_states = expression();
    expect("endinit");
  }

  ast::Variable variable() {
    ast::Variable result{.name = expect_name("a variable"), .type = ir::Type::Int};
    expect(":");
    if (next_is("[")) {
      const Span opener = take();
      result.range.push_back(expression());
      expect("..");
      result.range.push_back(expression());
      expect_closing("]", opener);
    } else if (accept("bool")) {
      result.type = ir::Type::Bool;
    } else if (next_is("clock") || next_is("double")) {
      reject(next_span(), fmt::format("variables of type '{}' are not supported", peek().text));
    } else if (!accept("int")) {
      reject_expected("a range such as [0..9], 'bool' or 'int'");
    }
    if (accept("init")) result.initial = expression();
    expect(";");
    return result;
  }

  ast::Module module_definition() {
    ast::Module result{.name = expect_name("a module")};
    if (accept("=")) {
      result.base = expect_name("the module to copy");
      const Span opener = expect("[");
      do {
        Span from = expect_name("what is renamed");
        expect("=");
        result.renames.push_back({std::move(from), expect_name("what it becomes")});
      } while (accept(","));
      expect_closing("]", opener);
    } else {
      while (next_is_command() || (next_is(":", 1) && !next_is("endmodule"))) {
        if (!errors_.attempt([&] { member(result); })) skip_past_member();
      }
    }
    if (!accept("endmodule"))
      reject_expected(result.base ? "'endmodule'" : "a variable, a command or 'endmodule'");
    return result;
  }

  bool next_is_command() const { return next_is("[") || (next_is("<") && next_is(">", 1)); }

  void member(ast::Module& into) {
    if (next_is_command()) {
      into.commands.push_back(command());
    } else {
      into.variables.push_back(variable());
    }
  }

  void skip_past_member() {
    while (!at_end() && !next_is("endmodule") && !accept(";")) take();
  }

  std::optional<Span> action() {
    const Span opener = expect("[");
    std::optional<Span> name;
    if (!next_is("]")) name = expect_name("an action");
    expect_closing("]", opener);
    return name;
  }

  ast::Command command() {
    const Span first = next_span();
    const bool is_markovian = accept("<") && accept(">");
    ast::Command result{.action = is_markovian ? std::nullopt : action(),
                        .guard = expression(),
                        .is_markovian = is_markovian};
    expect("->");
    do {
      result.branches.push_back(branch());
    } while (accept("+"));
    result.span = span_from(first);
    expect(";");
    return result;
  }

  ast::Branch branch() {
    ast::Branch result;
    if (next_is("[")) reject(next_span(), "intervals of probabilities are not supported");
    const bool starts_update = (next_is("(") && next_is("'", 2)) || (next_is("true") && !next_is("?", 1));
    if (!starts_update) {
      result.weight = expression();
      if (!accept(":")) reject_expected("':' after a weight", "an update is written (x'=1), with a prime");
    }
    if (accept("true")) return result;
    do {
      const Span opener = expect("(");
      Span name = expect_name("a variable");
      if (!accept("'")) reject_expected("a prime", fmt::format("write ({}'=...)", name.text()));
      expect("=");
      syntax::Expression value = expression();
      expect_closing(")", opener);
      result.update.push_back({std::move(name), std::move(value), span_from(opener)});
    } while (accept("&"));
    return result;
  }

  ast::Rewards rewards() {
    ast::Rewards result;
    if (next_is(Token::Kind::Quoted)) result.name = expect_quoted("a name");
    while (!accept("endrewards")) {
      if (at_end() || next_is("rewards") || next_is("label")) reject_expected("'endrewards'");
      const Span first = next_span();
      ast::RewardItem item{.is_transition_reward = next_is("[")};
      if (item.is_transition_reward) item.action = action();
      item.guard = expression();
      expect(":");
      item.value = expression();
      item.span = span_from(first);
      expect(";");
      result.items.push_back(std::move(item));
    }
    return result;
  }

  void system_block() {
    if (model_.system) reject(next_span(), "more than one system block is not supported");
    take();
    if (next_is(Token::Kind::Quoted)) take();
    model_.system = parallel();
    expect("endsystem");
  }

  ast::System parallel() {
    using Kind = ast::System::Kind;
    const syntax::NestingGuard nesting(system_depth_, next_span());
    ast::System first = relabelled();
    if (!next_is("|")) return first;
    ast::System result{};
    result.parts.push_back(std::move(first));
    while (next_is("|")) {
      const Span op = take();
      Kind kind = Kind::SynchroniseOn;
      if (accept("|")) {
        kind = accept("|") ? Kind::Interleave : Kind::Synchronise;
      } else {
        result.names = action_list("[", "]");
        expect("|");
      }
      if (result.parts.size() > 1 && (kind != result.kind || kind == Kind::SynchroniseOn)) {
        reject(span_from(op), "these parallel operators have no order of precedence", "add parentheses");
      }
      result.kind = kind;
      result.parts.push_back(relabelled());
    }
    return result;
  }

  ast::System relabelled() {
    if (!next_is("(")) return relabel({ast::System::Kind::Module, {expect_name("a module")}});
    const Span opener = take();
    ast::System inner = parallel();
    expect_closing(")", opener);
    return relabel(std::move(inner));
  }

  ast::System relabel(ast::System inner) {
    if (!next_is("/") && !next_is("{")) return inner;
    const syntax::NestingGuard nesting(system_depth_, next_span());
    ast::System result = accept("/") ? ast::System{ast::System::Kind::Hide, action_list("{", "}")}
                                     : ast::System{ast::System::Kind::Rename, action_renames()};
    result.parts.push_back(std::move(inner));
    return relabel(std::move(result));
  }

  std::vector<Span> action_list(std::string_view open, std::string_view closer) {
    const Span opener = expect(open);
    std::vector<Span> names;
    do {
      names.push_back(expect_name("an action"));
    } while (accept(","));
    expect_closing(closer, opener);
    return names;
  }

  std::vector<Span> action_renames() {
    const Span opener = expect("{");
    std::vector<Span> names;
    do {
      names.push_back(expect_name("an action"));
      if (!accept("<") || !accept("-")) reject_expected("'<-'");
      names.push_back(expect_name("an action"));
    } while (accept(","));
    expect_closing("}", opener);
    return names;
  }

  ast::Model model_;
  std::optional<ir::Time> time_;
  Diagnostics errors_;
  int system_depth_ = 0;
};

}  // namespace

ast::Model parse_model(const Span& text) { return ModelParser(text).parse(); }

}  // namespace assay::prism
