// A recursive-descent parser. Each function is named after the construct that it parses, and returns its node
// of the syntax tree in ast.h. The base classes parse statements, properties and expressions.

#include "kernel/frontends/req/file_parser.h"

#include <fmt/format.h>

#include <map>

#include "kernel/frontends/req/statement_parser.h"
#include "kernel/support/spelling.h"

namespace assay::req {
namespace {

using syntax::Token;
using VariableKind = ast::Variable::Kind;
/// Maps a keyword to the function that parses the construct which it begins.
using KeywordParsers = std::map<std::string_view, std::function<void()>>;

class FileParser : public StatementParser {
 public:
  FileParser(const Span& text, ast::Specification& into, Diagnostics& errors)
      : StatementParser(text, errors), into_(into) {}

  FileContents file(FileKind kind) && {
    KeywordParsers parsers = kind == FileKind::Model ? model_items() : definitions(into_.top);
    parsers["property"] = [&] { named_property(&FileParser::query); };
    parsers["requirement"] = [&] { named_property(&FileParser::sentence); };
    parsers["scenario"] = [&] { named_scenario(); };
    while (!at_end()) {
      read_or_skip([&] {
        if (next_is("}")) reject(take(), "this '}' closes nothing");
        const bool is_declaration = parsers.contains(peek().text) &&
                                    (next_is(Token::Kind::Word, 1) || next_is("requirement")) &&
                                    (!next_is("scenario") || next_is("{", 2));
        if (kind == FileKind::Properties && !is_declaration) {
          bare_query();
        } else {
          item(parsers);
        }
      });
    }
    return std::move(contents_);
  }

 private:
  /// Parses one declaration, and records its words in `used_words`.
  void item(const KeywordParsers& parsers) {
    const Span first = next_span();
    parse_by_keyword(parsers, "a declaration");
    if (first.text() == "property" || first.text() == "requirement" || first.text() == "scenario") return;
    const std::vector<Token> tokens = tokenize(span_from(first), grammar());
    for (std::size_t i = first.text() == "const" ? 2 : 0; i < tokens.size(); ++i)
      contents_.used_words.insert(tokens[i].text);
  }

  void parse_by_keyword(const KeywordParsers& parsers, std::string_view what) {
    const auto parser = parsers.find(peek().text);
    if (parser == parsers.end()) {
      const std::vector<std::string> words = keys_of(parsers);
      std::string hint = did_you_mean(peek().text, words);
      for (std::size_t i = 0, count = hint.empty() ? words.size() : 0; i < count; ++i)
        hint += fmt::format("{}{}", i == 0 ? "here, one begins with " : ", ", words[i]);
      reject_expected(what, hint);
    }
    parser->second();
  }

  KeywordParsers definitions(ast::Component& into) {
    return {{"const", [&] { into.constants.push_back(constant()); }},
            {"function", [&] { into.functions.push_back(function()); }},
            {"label", [&] { into.labels.push_back(label()); }}};
  }

  KeywordParsers component_items(ast::Component& into) {
    KeywordParsers parsers = definitions(into);
    parsers.insert({{"var", [&] { into.variables.push_back(variable()); }},
                    {"input", [&] { into.variables.push_back(variable()); }},
                    {"module", [&] { into.modules.push_back(module()); }},
                    {"mode", [&] { into.modes.push_back(mode()); }},
                    {"initial", [&] { into.modes.push_back(mode()); }},
                    {"instance", [&] { into.instances.push_back(instance()); }},
                    {"connect", [&] { into.connections.push_back(connection()); }}});
    return parsers;
  }

  KeywordParsers model_items() {
    KeywordParsers parsers = component_items(into_.top);
    parsers.insert({{"tick", [&] { tick(); }},
                    {"import", [&] { import(); }},
                    {"enum", [&] { into_.enums.push_back(enumeration()); }},
                    {"component", [&] { into_.components.push_back(component()); }}});
    return parsers;
  }

  /// Skips the keyword of a declaration, and returns the name after it.
  Span declared_name(std::string_view what) {
    take();
    return expect_name(what);
  }

  void tick() {
    take();
    into_.ticks.push_back(duration());
    expect(";");
  }

  /// Only skips the declaration, since `read_imports` has already read the file.
  void import() {
    take();
    expect_quoted("a file");
    expect(";");
  }

  ast::Type type() {
    ast::Type result{expect_name("a type")};
    while (next_is("[")) {
      const Span opener = take();
      result.dimensions.push_back(expression());
      expect_closing("]", opener);
    }
    return result;
  }

  ast::Type type_annotation() {
    if (!accept(":")) reject_expected("':' and a type");
    return type();
  }

  ast::Constant constant() {
    ast::Constant result{declared_name("a constant"), type_annotation()};
    if (accept("=")) result.value = expression();
    expect(";");
    return result;
  }

  ast::Enum enumeration() {
    ast::Enum result{declared_name("a type")};
    const Span opener = expect("{");
    do {
      result.enumerators.push_back(expect_name("a value"));
    } while (accept(",") && !next_is("}"));
    expect_closing("}", opener);
    return result;
  }

  ast::Variable variable() {
    VariableKind kind = next_is("var") ? VariableKind::Var : VariableKind::Input;
    if (accept("port")) {
      if (!next_is_one_of({"in", "out"})) reject_expected("'in' or 'out'");
      kind = next_is("in") ? VariableKind::InPort : VariableKind::OutPort;
    }
    ast::Variable result{kind, declared_name("a variable"), type_annotation()};
    if (accept("in")) {
      const Span opener = expect("[");
      result.range.push_back(expression());
      expect(",");
      result.range.push_back(expression());
      expect_closing("]", opener);
    }
    if (kind == VariableKind::Var && accept("=")) {
      result.is_nondeterministic = next_is(";", 1) && accept("any");
      if (!result.is_nondeterministic) result.value = expression();
    } else if (kind == VariableKind::Input) {
      if (next_is("=")) reject_expected("'~' and a distribution");
      result.is_nondeterministic = !accept("~");
      if (!result.is_nondeterministic) result.value = expression();
      if (next_is("every")) result.schedule = schedule();
    }
    expect(";");
    return result;
  }

  ast::Schedule schedule() {
    take();
    ast::Schedule result;
    if (!accept("tick")) result.period = duration();
    if (accept("offset")) result.offset = duration();
    return result;
  }

  ast::Function function() {
    ast::Function result{declared_name("a function")};
    const Span opener = expect("(");
    while (!next_is(")") && (result.parameters.empty() || accept(",")))
      result.parameters.push_back({expect_name("a parameter"), type_annotation()});
    expect_closing(")", opener);
    result.result = type_annotation();
    expect("=");
    result.body = expression();
    expect(";");
    return result;
  }

  ast::Definition definition(Span name) {
    expect("=");
    return {std::move(name), expression()};
  }

  ast::Definition label() {
    ast::Definition result = definition(declared_name("a label"));
    expect(";");
    return result;
  }

  std::vector<Span> names_after(std::string_view word) {
    std::vector<Span> names;
    if (!accept(word)) return names;
    do {
      names.push_back(expect_name("a variable"));
    } while (accept(","));
    return names;
  }

  ast::Module module() {
    ast::Module result{declared_name("a module")};
    const Span opener = expect("(");
    result.inputs = names_after("in");
    accept(";");
    result.outputs = names_after("out");
    expect_closing(")", opener);
    if (accept("requires")) result.precondition = expression();
    result.body = block();
    return result;
  }

  ast::Mode mode() {
    const bool is_initial = accept("initial");
    expect("mode");
    ast::Mode result{expect_name("a mode"), is_initial};
    const auto after_word = [&](auto read) {
      take();
      return (this->*read)();
    };
    const auto add_mode = [&] { result.modes.push_back(mode()); };
    const auto add_transition = [&] { result.transitions.push_back(transition()); };
    const KeywordParsers parsers{{"guard",
                                  [&] {
                                    result.guards.push_back(after_word(&FileParser::expression));
                                    expect(";");
                                  }},
                                 {"entry", [&] { result.entries.push_back(after_word(&FileParser::block)); }},
                                 {"exit", [&] { result.exits.push_back(after_word(&FileParser::block)); }},
                                 {"every", [&] { result.tasks.push_back({schedule(), block()}); }},
                                 {"flow", [&] { result.flows.push_back(flow()); }},
                                 {"mode", add_mode},
                                 {"initial", add_mode},
                                 {"priority", add_transition},
                                 {"weight", add_transition},
                                 {"to", add_transition}};
    braced([&] { parse_by_keyword(parsers, "a part of a mode"); });
    return result;
  }

  ast::Flow flow() {
    ast::Flow result{take()};
    if (accept("substeps")) result.substeps = expression();
    result.equations = equations();
    return result;
  }

  ast::Transition transition() {
    ast::Transition result{next_span()};
    if (accept("priority")) result.priority = expression();
    if (accept("weight")) result.weight = expression();
    expect("to");
    result.target = expect_name("a mode");
    if (accept("when")) result.condition = expression();
    if (next_is("=")) reject(next_span(), "'=' assigns", "to compare, write ==");
    result.span = span_from(result.span);
    if (accept("do")) {
      result.action = block();
    } else {
      expect(";");
    }
    return result;
  }

  ast::Component component() {
    ast::Component result{declared_name("a component")};
    KeywordParsers parsers = component_items(result);
    parsers["port"] = [&] { result.variables.push_back(variable()); };
    braced([&] { parse_by_keyword(parsers, "a part of a component"); });
    return result;
  }

  ast::Instance instance() {
    ast::Instance result{declared_name("an instance")};
    expect(":");
    result.component = expect_name("a component");
    if (next_is("(")) {
      const Span opener = take();
      while (!next_is(")") && (result.arguments.empty() || accept(",")))
        result.arguments.push_back(definition(expect_name("a constant")));
      expect_closing(")", opener);
    }
    expect(";");
    return result;
  }

  ast::Connection connection() {
    ast::Connection result{declared_name("a port")};
    expect("->");
    result.to = expect_name("a port");
    expect(";");
    return result;
  }

  void named_property(ast::Property (ReqPropertyParser::*read)()) {
    const bool is_sentence = take().text() == "requirement";
    std::optional<Span> name;
    if (!is_sentence || next_is(":", 1) || next_is("=", 1)) {
      name = expect_name("a property");
      if (!accept(":")) expect("=");
    }
    add_property((this->*read)(), name);
  }

  void named_scenario() {
    const Span name = declared_name("a scenario");
    const std::size_t inside = tokens_to_closing_brace();
    const Span first = next_span();
    for (std::size_t i = 0; i < inside; ++i) take();
    // Use a separate parser, so that error recovery does not resume in the middle of the scenario.
    errors().attempt([&] {
      contents_.properties.push_back(ReqPropertyParser(span_from(first)).scenario());
      contents_.properties.back().name = name;
    });
  }

  std::size_t tokens_to_closing_brace() const {
    if (!next_is("{")) reject_expected("'{'");
    std::size_t count = 1;
    while (!next_is("}", count - 1) && !next_is(Token::Kind::End, count)) ++count;
    return count;
  }

  /// Parses a query that is not introduced by the word `property`, as a property file may have.
  void bare_query() {
    std::optional<Span> name;
    if (next_is(Token::Kind::Quoted) && next_is(":", 1)) {
      name = expect_quoted("a name");
      take();
    }
    if (next_is_one_of({"always", "never", "eventually", "whenever"}) && next_is(Token::Kind::Word, 1))
      reject(next_span(), "a sentence needs the word `requirement` before it");
    add_property(query(), name);
  }

  void add_property(ast::Property property, const std::optional<Span>& name) {
    if (!at_end()) expect(";");
    property.name = name;
    contents_.properties.push_back(std::move(property));
  }

  ast::Specification& into_;
  FileContents contents_;
};

}  // namespace

FileContents parse_file(const Span& text, FileKind kind, ast::Specification& into, Diagnostics& errors) {
  FileContents contents;
  errors.attempt([&] { contents = FileParser(text, into, errors).file(kind); });
  return contents;
}

}  // namespace assay::req
