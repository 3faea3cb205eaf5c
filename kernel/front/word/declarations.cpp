#include "kernel/front/word/declarations.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/front/word/initial_values.h"

namespace assay::word {
namespace {

class EntryWriter {
 public:
  EntryWriter(const Entry& entry, const Knowledge& known, TermTranslator& terms, Listing& out)
      : entry_(entry),
        name_(entry.name.text()),
        known_(known),
        bounds_(bounds_of(entry, known)),
        terms_(terms),
        out_(out) {}

  void write(Troubles& troubles) {
    if (lower_case(name_) == "true" || lower_case(name_) == "false") {
      if (entry_.initial && known_.contains(name_) &&
          known_.at(name_).number != (lower_case(name_) == "true" ? 1 : 0))
        mark(Mark::initial_value, fmt::format("'{}' keeps its usual value", name_));
      return;
    }
    const bool is_constant = entry_.kind == Entry::Kind::Constant;
    std::string text =
        fmt::format("{} {} : {}{}", keyword(), name_, name_of(entry_.type.base), entry_.dimensions);
    troubles.attempt([&] {
      const std::string rest = is_constant ? value() : range() + value();
      for (const Mark& guess : terms_.take_guesses()) out_.mark(guess);
      text += rest;
    });
    out_.line(text + ';' + (entry_.description.empty() ? "" : "  // " + as_plain_comment(entry_.description)),
              entry_.name);
  }

 private:
  std::string_view keyword() const {
    if (entry_.kind == Entry::Kind::Constant) return "const";
    return entry_.kind == Entry::Kind::Input ? "input" : "var";
  }

  void mark(std::string_view kind, std::string message) {
    out_.mark({kind, std::string(name_), std::move(message), entry_.name});
  }

  std::string converted(const Expression& value) {
    return terms_.convert(terms_.translate(value), entry_.type.base).text;
  }

  /// Only values without names are folded to literals. A name is kept, so that --const can still change it.
  static bool is_plain_number(const Expression& value) { return evaluate(value, {}).has_value(); }

  std::string range() {
    const DataType& type = entry_.type;
    if (type.base == Type::Bool || (!entry_.min && !entry_.max && type == DataType::of(type.base))) return "";
    const auto end = [&](const std::optional<Expression>& written, double bound) {
      return written && !is_plain_number(*written) ? converted(*written) : spell(bound, type.base);
    };
    return fmt::format(" in [{}, {}]", end(entry_.min, bounds_.low), end(entry_.max, bounds_.high));
  }

  std::string value() {
    if (entry_.kind != Entry::Kind::Input) {
      if (entry_.distribution)
        reject(entry_.distribution->span, "only an input has a distribution", "make its kind 'input'");
      return entry_.initial ? " = " + fitted(*entry_.initial) : "";
    }
    const std::optional<Value> written = entry_.initial ? evaluate(*entry_.initial, known_) : std::nullopt;
    const bool is_default = written && known_.contains(name_) && written->number == known_.at(name_).number;
    if (entry_.initial && !is_default)
      mark(Mark::initial_value, "an input is drawn in every tick, and takes no initial value");
    return entry_.distribution ? " ~ " + converted(*entry_.distribution) : "";
  }

  std::string fitted(const Expression& initial) {
    if (initial.kind == Expression::Kind::List) {
      std::string elements;
      for (const Expression& element : initial.operands)
        elements += (elements.empty() ? "" : ", ") + fitted(element);
      return '[' + elements + ']';
    }
    if (initial.span.text() == "any") return "any";
    const std::optional<Value> written = evaluate(initial, known_);
    if (!written) return converted(initial);

    const Type type = entry_.type.base;
    const double held = entry_.type.convert(written->number);
    const double inside = bounds_.nearest_to(held);
    const double kept = entry_.kind == Entry::Kind::Constant ? held : inside;
    if (held != written->number) {
      mark(Mark::initial_value,
           fmt::format("the initial value {} of '{}' does not fit its type, and becomes {}", written->number,
                       name_, spell(kept, type)));
    } else if (inside != held) {
      mark(Mark::initial_value,
           fmt::format("the initial value {} of '{}' is outside [{}, {}]{}", held, name_, bounds_.low,
                       bounds_.high, kept == held ? "" : ", and becomes " + spell(kept, type)));
    }
    return kept == written->number && !is_plain_number(initial) ? converted(initial) : spell(kept, type);
  }

  const Entry& entry_;
  std::string_view name_;
  const Knowledge& known_;
  Bounds bounds_;
  TermTranslator& terms_;
  Listing& out_;
};

}  // namespace

Listing write_declarations(const Specification& specification, TermTranslator& terms, Troubles& troubles) {
  Listing out;
  out.remarks(specification.remarks);
  out.empty_line();
  if (specification.tick) {
    troubles.attempt([&] {
      out.line(fmt::format("tick {};", terms.translate(*specification.tick).text), specification.tick->span);
    });
    out.empty_line();
  }
  for (const Mark& mark : specification.dictionary.marks) out.mark(mark);
  const Knowledge known = initial_values(specification.dictionary);
  for (const Entry& entry : specification.dictionary.entries)
    EntryWriter(entry, known, terms, out).write(troubles);
  return out;
}

Listing write_additions(const Dictionary& dictionary, const TermTranslator& terms) {
  constexpr std::size_t most_hints = 100;  // Each hint compares one name with all declared names.
  const std::vector<std::string> declared(dictionary.names.begin(), dictionary.names.end());
  Listing out;
  for (const Span& name : terms.undeclared()) {
    const std::string near =
        terms.undeclared().size() > most_hints ? "" : did_you_mean(name.text(), declared);
    out.mark({Mark::undeclared, std::string(name.text()),
              fmt::format("'{}' is not in the data dictionary, and is taken as a double that starts at 0{}",
                          name.text(), near.empty() ? "" : "; " + near),
              name});
    out.line(fmt::format("var {} : double;", name.text()), name);
  }
  if (!terms.functions().empty()) out.empty_line();
  for (const auto& [name, function] : terms.functions()) out.line(function.declaration, function.origin);
  return out;
}

}  // namespace assay::word
